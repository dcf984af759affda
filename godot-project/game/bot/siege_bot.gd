extends Bot
## Plays the siege from the bastion between the gates. It repairs them and shoots the worst threat.

const POST: Vector3 = Vector3(15.5, 3.0, 15.5)
## The first two squads go up on the walls, and the third guards the ramp.
const STATIONS: PackedVector3Array = [
	Vector3(6.5, 3.0, 14.5), Vector3(14.5, 3.0, 6.5), Vector3(11.0, 3.0, 14.5)
]
const BOSS_DISTANCE: float = 30.0
const CLIMBER_DISTANCE: float = 9.0

var _squads_sent: int = 0

@onready var _siege: Siege = level


func _ready() -> void:
	_navigator.set_goal_cells([level.grid.world_to_cell_3d(POST)])


func decide() -> void:
	movement = _navigator.get_direction_3d() if walks else Vector3.ZERO
	sends_squad = -1
	var gate: Barrier = _weaker_gate()
	builds = (
		_siege.defences.timber >= 1.0
		and gate.health < gate.full_health - Defences.HEALTH_PER_TIMBER
	)
	var threat: Vector3 = _find_siege_threat(gate)
	fires_rifle = threat.is_finite()
	throws_grenade = fires_rifle and _count_horde(threat, 5.0) > GRENADE_CROWD and not builds
	if _squads_sent < STATIONS.size():
		sends_squad = _squads_sent
		_aim_at(STATIONS[_squads_sent])
		_squads_sent += 1
	elif builds:
		_aim_at(gate.position)
	elif fires_rifle:
		_aim_at(threat)


func _weaker_gate() -> Barrier:
	var gates: Array[Barrier] = _siege.defences.gates
	return gates[0] if gates[0].health <= gates[1].health else gates[1]


## Returns the position of an enemy on the wall, or else of the boss, or else of an enemy at the
## gate. It is [constant Vector3.INF] if none of them is near.
func _find_siege_threat(gate: Barrier) -> Vector3:
	var horde: SiegeHorde = _siege.horde
	for id: int in horde.query_radius(global_position, CLIMBER_DISTANCE):
		if horde.get_agent_position(id).y > 1.0:
			return horde.get_agent_position(id)
	if (
		horde.is_alive(horde.boss)
		and _distance_to(horde.get_agent_position(horde.boss)) < BOSS_DISTANCE
	):
		return horde.get_agent_position(horde.boss)
	var id: int = horde.get_nearest(gate.transform * Vector3(0.0, 0.0, 3.0), SIGHT)
	return Vector3.INF if id == -1 else horde.get_agent_position(id)


func _aim_at(place: Vector3) -> void:
	aim = (place - global_position).slide(Vector3.UP)
