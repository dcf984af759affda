class_name Hunter
extends Zombie
## Circles to its own side of the player, and attacks from there.

## How far from the player it circles, in cells: the least and the most.
const RING: Vector2 = Vector2(16.0, 24.0)
## A longer arc at a time would cut through the middle.
const ARC: float = PI * 0.4
const CANDIDATES: int = 12
## It is in place within this angle of its side.
const TOLERANCE: float = PI / 6.0
## Nearer than this to the player, it forgets about flanking.
const POUNCE_DISTANCE: float = 6.0

## The direction from the player in which it wants to be, as an angle on the grid.
var side: float

## It gives up on a player who keeps running.
var _arcs_left: int = 4

@onready var agent: AStarAgent = $Navigator


func _ready() -> void:
	super()
	_circle_on()


func _physics_process(_delta: float) -> void:
	if position.distance_to(player.position) < POUNCE_DISTANCE:
		_pounce()


func _circle_on() -> void:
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


func _pounce() -> void:
	if agent.target != player:
		agent.target = player


func _bearing_of(place: Vector3) -> float:
	return atan2(place.z - player.position.z, place.x - player.position.x)


func _on_navigation_finished() -> void:
	var is_in_place: bool = absf(angle_difference(_bearing_of(position), side)) < TOLERANCE
	if is_in_place or _arcs_left == 0 or agent.target:
		_pounce()
	else:
		_circle_on()


func _on_attacked(_target: Node) -> void:
	strike()
