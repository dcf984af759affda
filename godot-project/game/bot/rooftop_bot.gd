extends Bot
## Follows the compass to the roof, and then walks round it.

const LAP: PackedVector3Array = [
	Vector3(-7.0, 0.0, -1.0),
	Vector3(-7.0, 0.0, 4.0),
	Vector3(7.0, 0.0, 4.0),
	Vector3(7.0, 0.0, -1.0)
]
## An agent that is higher or lower than this is on another storey.
const LEVEL_RANGE: float = 2.0

var _corner: int = 0


func _find_heading() -> Vector3:
	var goals: PackedVector3Array = level.get_goals()
	var way: Vector3 = ((goals[0] if goals else LAP[_corner]) - global_position).slide(Vector3.UP)
	if not goals and way.length() < 1.0:
		_corner = (_corner + 1) % LAP.size()
	return way.normalized()


func _find_threat(heading: Vector3) -> Vector3:
	var horde: CrowdMultiMesh = level.combat.horde
	for ahead: float in [0.0, 3.0, 7.0]:
		var chest: Vector3 = global_position + heading * ahead + Effects.CHEST
		var id: int = horde.get_nearest(chest, DANGER_DISTANCE + ahead / 2.0)
		var at: Vector3 = horde.get_agent_position(id)
		var is_level: bool = id != -1 and absf(at.y - global_position.y) < LEVEL_RANGE
		if is_level and level.combat.is_in_view(global_position, at):
			return Vector3(at.x, global_position.y, at.z)
	return Vector3.INF
