class_name Barrier
extends Node3D
## A barrier is a row of breakable cells along the node's X axis. It has no collider, so the player
## can cross it.

## The horde takes a detour of up to this many metres to avoid a barrier.
const DETOUR: float = 15.0
const SHUDDER: float = 0.05

## The width is in cells.
@export var width: int = 5
## The height is in metres. Shots and lines of sight pass over the barrier above it.
@export var height: float = 1.0
@export var full_health: float = 100.0

var health: float = 0.0

## Holds the height of the bare ground in each cell, which is restored when the barrier falls.
var _ground: Dictionary[Vector2i, float] = {}

@onready var _timber: Node3D = $Timber


func _physics_process(delta: float) -> void:
	var lean: float = 0.0 if health > 0.0 else -PI / 2.0
	_timber.rotation.x = move_toward(
		_timber.rotation.x, lean, delta * (0.4 if lean == 0.0 else 3.0)
	)


static func find_cells(grid: NavGrid, placement: Transform3D, count: int) -> Array[Vector2i]:
	var cells: Array[Vector2i] = []
	for index: int in count:
		cells.append(
			grid.world_to_cell_3d(placement * Vector3(index + 0.5 - count / 2.0, 0.0, 0.0))
		)
	return cells


func get_cells(grid: NavGrid) -> Array[Vector2i]:
	return find_cells(grid, transform, width)


## Records the ground's heights. Call it before the barrier raises its cells, because the grid keeps
## only one height for each.
func remember_ground(grid: NavGrid) -> void:
	for cell: Vector2i in get_cells(grid):
		_ground[cell] = grid.get_height(cell)


## Adds health, and puts the barrier back up if it has fallen.
func mend(grid: NavGrid, amount: float) -> void:
	if health <= 0.0:
		_timber.rotation.x = 0.0
		remember_ground(grid)
		for cell: Vector2i in get_cells(grid):
			grid.set_breakable(cell, DETOUR)
			grid.set_height(cell, position.y + height)
	health = minf(health + amount, full_health)


## Damages the barrier, and returns whether this hit broke it.
func strike(grid: NavGrid, amount: float) -> bool:
	if health <= 0.0:
		return false
	health = maxf(health - amount, 0.0)
	_timber.rotation.x = -SHUDDER
	if health == 0.0:
		for cell: Vector2i in get_cells(grid):
			grid.set_solid(cell, false)
			grid.set_height(cell, _ground[cell])
	return health == 0.0
