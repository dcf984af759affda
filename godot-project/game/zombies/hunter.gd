class_name Hunter
extends Zombie
## Circles to its own side of the player, and attacks from there.

## It circles between these two distances from the player, in cells.
const RING: Vector2 = Vector2(16.0, 24.0)
## It circles by at most this angle at a time. A longer arc would cut through the middle.
const ARC: float = PI * 0.4
const CANDIDATES: int = 12
## It stops circling once it is within this angle of its side.
const TOLERANCE: float = PI / 6.0
## Within this many metres of the player, it stops circling and attacks.
const POUNCE_DISTANCE: float = 6.0

## It attacks from this direction, which is an angle on the grid as seen from the player.
var side: float

## It stops circling after this many arcs, in case the player keeps running.
var _arcs_left: int = 4

@onready var agent: AStarAgent = $Navigator


func _ready() -> void:
	super()
	_walk_next_arc()


func _physics_process(_delta: float) -> void:
	if position.distance_to(player.position) < POUNCE_DISTANCE:
		_chase_player()


func _walk_next_arc() -> void:
	_arcs_left -= 1
	var wanted: float = rotate_toward(_bearing_of(position), side, ARC)
	var best: Vector3
	var least_error: float = INF
	for attempt: int in CANDIDATES:
		var cell: Vector2i = grid.get_random_cell(
			grid.world_to_cell_3d(player.position), RING.x, RING.y
		)
		var place: Vector3 = grid.cell_to_world_3d(cell)
		var error: float = absf(angle_difference(_bearing_of(place), wanted))
		if error < least_error:
			best = place
			least_error = error
	agent.set_goal_position_3d(best)


func _chase_player() -> void:
	if agent.target != player:
		agent.target = player


func _bearing_of(place: Vector3) -> float:
	return atan2(place.z - player.position.z, place.x - player.position.x)


func _on_navigation_finished() -> void:
	var is_in_place: bool = absf(angle_difference(_bearing_of(position), side)) < TOLERANCE
	if is_in_place or _arcs_left == 0 or agent.target:
		_chase_player()
	else:
		_walk_next_arc()


func _on_attacked(_target: Node) -> void:
	strike()
