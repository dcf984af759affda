class_name RooftopBuilding
extends Node3D
## Knows the way up, and leaves out of the picture what is between the camera and the player.

const STOREY_HEIGHT: float = 3.2
const ROOF: int = 3
## This is the ground that the building covers, with its balconies.
const PLOT: Rect2 = Rect2(-12.0, -8.0, 24.0, 18.5)
## The building is opened up while the player is within this area, or behind it.
const OPEN_AREA: Rect2 = Rect2(-26.0, -22.0, 38.5, 33.0)
const REACHED_DISTANCE: float = 1.4
const TICKS_PER_CHECK: int = 6
## A line across the building here crosses the middle of the first and the last stairs.
const STAIRS_X: float = -5.5
## With this cost for one row of cells, a pile up the wall is cheaper than the stairs.
const STAIRS_COST: float = 250.0

## The storeys above this one are hidden.
var _open_storey: int = ROOF
var _hidden_agents: PackedInt64Array = []
var _next_point: int = 0

@onready var _storeys: Array[Node3D] = [$Ground, $First, $Second, $Roof]
@onready var _route: Array[Node] = $Route.get_children()


static func storey_at(place: Vector3) -> int:
	return clampi(floori(place.y / STOREY_HEIGHT + 0.4), 0, ROOF)


static func is_on_roof(place: Vector3) -> bool:
	return place.y > ROOF * STOREY_HEIGHT - 0.1


## Returns whether a player is on the roof, and past the rail of the last stairs.
static func has_arrived(place: Vector3) -> bool:
	return is_on_roof(place) and (place.z > -4.0 or place.x > 0.0)


## Returns the next point of the way to the roof for a player at [param place].
func find_next_point(place: Vector3) -> Vector3:
	for index: int in _route.size() - 1:
		if _get_point(index).distance_to(place) < REACHED_DISTANCE and index >= _next_point:
			_next_point = index + 1
	# The player may have gone back down, or have passed a point by.
	while _next_point > 0 and _get_point(_next_point - 1).y > place.y + STOREY_HEIGHT / 2.0:
		_next_point -= 1
	while (
		_get_point(_next_point).y < place.y - STOREY_HEIGHT / 2.0
		and _next_point + 1 < _route.size()
	):
		_next_point += 1
	return _get_point(_next_point)


## Makes the stairs so costly that the horde piles up the walls instead.
func discourage_stairs(grid: NavGrid) -> void:
	for height: float in [STOREY_HEIGHT * 0.5, STOREY_HEIGHT * 2.5]:
		for step: int in ceili(4.0 / grid.cell_size):
			var point: Vector3 = Vector3(
				STAIRS_X, height + 0.3, PLOT.position.y + step * grid.cell_size
			)
			var storey: int = grid.get_storey(point)
			if storey != -1:
				grid.set_cost(grid.world_to_cell_3d(point), STAIRS_COST, storey)


## Hides the storeys above a player, and the agents on them. This changes only the picture, so it
## may differ from player to player.
func open_for(place: Vector3, horde: CrowdMultiMesh) -> void:
	var storey: int = storey_at(place) if OPEN_AREA.has_point(Vector2(place.x, place.z)) else ROOF
	if storey == _open_storey and Engine.get_physics_frames() % TICKS_PER_CHECK != 0:
		return
	_open_storey = storey
	for index: int in range(1, ROOF + 1):
		_storeys[index].visible = index <= storey
		(_storeys[index - 1].get_node(^"Upper") as Node3D).visible = index <= storey
	# The corpse of a hidden agent stays hidden, as does one that a ragdoll has replaced.
	horde.set_agents_visible(Array(_hidden_agents).filter(horde.is_alive), true)
	_hidden_agents.clear()
	if storey == ROOF:
		return
	for id: int in horde.query_radius(
		Vector3.UP * STOREY_HEIGHT * 2.0, PLOT.size.length() / 2.0 + 2.0
	):
		var at: Vector3 = horde.get_agent_position(id)
		if storey_at(at) > storey and PLOT.has_point(Vector2(at.x, at.z)):
			_hidden_agents.append(id)
	horde.set_agents_visible(_hidden_agents, false)


func _get_point(index: int) -> Vector3:
	return (_route[index] as Node3D).position
