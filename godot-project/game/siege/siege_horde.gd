class_name SiegeHorde
extends CrowdMultiMesh
## This crowd attacks the fort. By day its agents notice only what is near, and by night they all
## chase the player.

enum Kind { WALKER, RUNNER, BRUTE, BOSS }

const FIELD: AABB = AABB(Vector3(-99.0, -50.0, -99.0), Vector3(198.0, 100.0, 198.0))
const DAY_SIGHT: float = 12.0
const ROAMERS_PER_SIDE: int = 150
const WAVES: int = 5
const WAVE_SIZE: int = 4800
## A batch has this many agents of each kind. Spawning one batch per tick avoids a slow frame.
const BATCH: Array[int] = [54, 5, 1]
## An attack does this many times as much damage to the player as to a rifleman.
const PLAYER_FRAILTY: float = 4.0
const CLIMB_HEIGHT: float = 4.5
const BOSS_DEN: Vector3 = Vector3(0.0, 0.0, 80.0)
const YARD: Vector3 = Vector3(0.0, 0.0, 6.0)

var boss: int = -1
var batches_left: int = 0

@onready var _player: Player = target


func _ready() -> void:
	seed = randi()
	agents_attacked.connect(_on_agents_attacked)
	agents_arrived.connect(clear_orders)


func _physics_process(_delta: float) -> void:
	if batches_left > 0:
		batches_left -= 1
		for kind: int in BATCH.size():
			spawn_in_area(BATCH[kind], _border(batches_left % 4, 72.0, 99.0), 0.0, kind)


func roam() -> void:
	set_night(false)
	for side: int in 4:
		spawn_in_area(ROAMERS_PER_SIDE, _border(side, 26.0, 70.0), 0.0, Kind.WALKER)


## At night the sight range is 0, so the agents chase the player without having to see them first.
func set_night(is_night: bool) -> void:
	for kind: CrowdKind in kinds:
		kind.sight_range = 0.0 if is_night else DAY_SIGHT


func send_wave() -> void:
	set_night(true)
	batches_left += floori(WAVE_SIZE / float(BATCH[0] + BATCH[1] + BATCH[2]))


## Only the runners climb, and the rest of the horde still needs a gate.
func let_runners_climb(may_climb: bool) -> void:
	kinds[Kind.RUNNER].climb_height = CLIMB_HEIGHT if may_climb else 0.0


func send_boss() -> void:
	boss = spawn(BOSS_DEN, Kind.BOSS)
	# Without an order, the boss would stop below the first rifleman on the wall.
	order_move([boss], YARD)


## Returns the boss's health as a fraction from 0 to 1. It is 0 before he spawns.
func get_boss_health() -> float:
	return get_agent_health(boss) / kinds[Kind.BOSS].health if is_alive(boss) else 0.0


func wipe_out() -> void:
	batches_left = 0
	damage_radius(Vector3.ZERO, FIELD.size.length(), kinds[Kind.BOSS].health, true)


## Returns one of four strips that surround the fort, between two distances from its middle.
func _border(side: int, near: float, far: float) -> AABB:
	var strip: AABB = AABB(Vector3(-far, 0.0, near), Vector3(far + near, 0.0, far - near))
	return Transform3D(Basis(Vector3.UP, side * PI / 2.0)) * strip


func _on_agents_attacked(victim: Node, ids: PackedInt64Array) -> void:
	if victim == _player:
		for id: int in ids:
			_player.take_damage(kinds[get_agent_kind(id)].attack_damage * PLAYER_FRAILTY)
