class_name Bot
extends Controls
## Plays the town or the maze: it walks to the nearest goal and shoots what is in the way.

const SIGHT: float = 16.0
## A horde agent within this many metres is shot first, whichever side it is on.
const DANGER_DISTANCE: float = 2.2
## With this many agents in its way, the bot stops and shoots instead of walking into them.
const BLOCKING_CROWD: int = 3
const SHOTGUN_DISTANCE: float = 6.0
const SHOTGUN_CROWD: int = 12
const GRENADE_DISTANCE: float = 8.0
const GRENADE_CROWD: int = 45

var level: Level
var walks: bool = true

var _goals: PackedVector3Array = []

## The navigator only gives a direction, because the player is a body that moves itself.
@onready var _navigator: MazeNavigator = $MazeNavigator


static func take_over(played: Level) -> Bot:
	var bot: Bot = (load(played.bot_scene) as PackedScene).instantiate()
	bot.level = played
	played.player.hand_controls_to(bot)
	return bot


func decide() -> void:
	var heading: Vector3 = _find_heading()
	var is_blocked: bool = _count_horde(global_position + heading * 1.5, 1.2) >= BLOCKING_CROWD
	movement = heading if walks and not is_blocked else Vector3.ZERO
	var threat: Vector3 = _find_threat(heading)
	var has_threat: bool = threat.is_finite()
	aim = threat - global_position if has_threat else heading
	fires_rifle = has_threat
	fires_shotgun = (
		has_threat
		and aim.length() < SHOTGUN_DISTANCE
		and _count_horde(global_position + aim.normalized() * 4.0, 3.0) >= SHOTGUN_CROWD
	)
	var landing: Vector3 = global_position + heading * GRENADE_DISTANCE
	throws_grenade = level.player.arsenal.can_throw() and _count_horde(landing, 5.0) > GRENADE_CROWD
	if throws_grenade:
		aim = heading * GRENADE_DISTANCE


func _find_heading() -> Vector3:
	var goals: PackedVector3Array = level.get_goals()
	if goals != _goals:
		_goals = goals
		var cells: Array[Vector2i] = []
		cells.assign(Array(goals).map(level.grid.world_to_cell_3d))
		_navigator.set_goal_cells(cells)
	return _navigator.get_direction_3d()


## Returns the position of the zombie to shoot, or [constant Vector3.INF] if there is none.
func _find_threat(heading: Vector3) -> Vector3:
	var threat: Vector3 = Vector3.INF
	for zombie: Zombie in level.get_zombies():
		var is_nearer: bool = _distance_to(zombie.position) < minf(_distance_to(threat), SIGHT)
		if is_nearer and level.combat.is_in_view(global_position, zombie.position):
			threat = zombie.position
	var horde: CrowdMultiMesh = level.combat.horde
	if not horde or _distance_to(threat) < SHOTGUN_DISTANCE:
		return threat
	var id: int = horde.get_nearest(global_position + movement, DANGER_DISTANCE)
	if id == -1 and not threat.is_finite():
		id = horde.get_nearest(global_position + heading * 3.0, SIGHT)
	return threat if id == -1 else horde.get_agent_position(id)


func _count_horde(center: Vector3, radius: float) -> int:
	return level.combat.horde.query_radius(center, radius).size() if level.combat.horde else 0


func _distance_to(point: Vector3) -> float:
	return global_position.distance_to(point)
