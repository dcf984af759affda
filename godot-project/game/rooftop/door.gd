class_name Door
extends Node3D
## A barred door swings open for players and lets shots through. The horde has to break it. Whether
## it stands is read from the grid, so that a player who joins late sees it right.

const GROUP: StringName = &"doors"
const WIDTH: float = 2.5
const HEALTH: float = 14.0
## The horde takes a detour of up to this many metres to avoid a door.
const DETOUR: float = 6.0
## No agent may enter a cell of this layer, and it does not block shots.
const BARS_LAYER: int = 2
const OPENING_DISTANCE: float = 2.8
const SWING_SPEED: float = 7.0
const SHUDDER: float = 0.06

var health: float = HEALTH

var _grid: NavGrid
## Each entry is a cell, with its storey as z.
var _cells: Array[Vector3i] = []

@onready var _leaf: Node3D = $Leaf


func _physics_process(delta: float) -> void:
	var is_near: Callable = func(survivor: Node3D) -> bool:
		return survivor.global_position.distance_to(global_position) < OPENING_DISTANCE
	var turn: Vector3 = Vector3(-PI / 2.0, 0.0, 0.0)
	if is_standing():
		var is_open: bool = get_tree().get_nodes_in_group(Survivor.LIVING).any(is_near)
		turn = Vector3(0.0, PI / 2.0 if is_open else 0.0, 0.0)
	_leaf.rotation = _leaf.rotation.move_toward(turn, SWING_SPEED * delta)


## Blocks every cell of the doorway. The grid must have read the building.
func close(grid: NavGrid) -> void:
	_grid = grid
	for step: int in ceili(WIDTH / grid.cell_size) + 2:
		var point: Vector3 = to_global(
			Vector3((step - 0.5) * grid.cell_size - WIDTH / 2.0, 0.1, 0.0)
		)
		var cell: Vector2i = grid.world_to_cell_3d(point)
		var storey: int = grid.get_storey(point)
		if storey != -1 and absf(grid.get_height(cell, storey) - global_position.y) < 0.5:
			grid.set_cell_layers(cell, BARS_LAYER, storey)
			grid.set_breakable(cell, DETOUR, -1, storey)
			_cells.append(Vector3i(cell.x, cell.y, storey))


func is_standing() -> bool:
	return _cells.is_empty() or _grid.is_solid(Vector2i(_cells[0].x, _cells[0].y), _cells[0].z)


## Takes the damage if the cell is one of its own.
func strike(cell: Vector2i, storey: int, amount: float) -> void:
	if Vector3i(cell.x, cell.y, storey) not in _cells:
		return
	health -= amount
	_leaf.rotation.x = -SHUDDER
	if health <= 0.0:
		for own: Vector3i in _cells:
			_grid.set_solid(Vector2i(own.x, own.y), false, own.z)
