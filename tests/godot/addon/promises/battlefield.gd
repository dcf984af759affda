extends Node
## The nodes that a recorded game is saved from and loaded into. Lengths are in metres.
##
## A save holds no properties, so the records of every release rely on those set here. Add to them,
## and change none. The groups of agents stand far enough apart not to notice each other.

enum Kind { SOLDIER, SENTRY, FLIER, SWINGER, FIGHTER }

const Crowds = preload("../../crowd/crowds.gd")
const Kits = preload("../../generators/kits.gd")
const Rigs = preload("res://tests/harness/rigs.gd")
const Shapes = preload("res://tests/harness/shapes.gd")
const Sheets = preload("res://tests/harness/sheets.gd")

## Large cells keep the saved flow fields small.
const CELL = 2.0
const CELLS = Vector2i(24, 32)
const SPEED = 3.0
const BODY = {
	radius = 0.3,
	speed = SPEED,
	health = 10.0,
	attack_range = 0.5,
	attack_interval = 0.5,
	radius_variation = 0.2,
	speed_variation = 0.0,
	tint = Color.WHITE,
	tint_variation = 0.0,
}
const KIND = {
	sight_range = 3.0,
	wander_speed = 0.0,
	attack_damage = 1.0,
	attack_windup = 0.0,
	keep_distance = 0.0,
	navigation_layers = 1,
	mass = 1.0,
	corpse_time = 3.0,
}
const WINDUP = 1.0
const SWING_INTERVAL = 3.0
## How each of the army's kinds differs from the rest, in the order of Kind.
const ARMY_KINDS = [
	{radius = 0.35},
	{health = 7.0, speed_variation = 0.1},
	{navigation_layers = 3, radius = 0.25},
	{attack_windup = WINDUP, attack_interval = SWING_INTERVAL},
	{health = 100.0, attack_windup = 0.2, sight_range = 6.0},
]
const CROWD = {
	update_mode = CrowdMultiMesh.UPDATE_PHYSICS,
	allow_partial_path = false,
	cost_slows = false,
	use_height = false,
	culling_enabled = false,
	seed = 7,
}
## The wall that the movers go round.
const WALL = Rect2(12, 0, 2, 4)
const PLAYER = Vector2(45, 3)
const DUMMY = Vector2(30, 18)
const QUARRY = Vector2(18, 18)
## The colour in which a sprite plays the clip "Wave".
const WAVE_COLOR = Color.BLUE

var space: Crowds.Space
## Null on open ground.
var grid: NavGrid
## By name. The horde has the node's own kind, the extras have the node's own look, and the raiders
## are another team.
var crowds := {}
var player: Node
var dummy: Node
var quarry: Node

var _ground: String


## `sample` is the kind of ground, and then "_2d" or "_3d".
func _init(test: TestCase, sample: String) -> void:
	test.add(self)
	_ground = sample.left(-3)
	space = Crowds.spaces(test)[int(sample.ends_with("2d"))]
	if _ground != "open":
		_add_grid()
	player = _add_marker("Player", PLAYER)
	dummy = _add_marker("Dummy", DUMMY)
	quarry = _add_marker("Quarry", QUARRY)
	_add_crowd("Army", {kinds = ARMY_KINDS.map(_kind)})
	_add_crowd("Horde", BODY.merged({target = player}))
	_add_crowd("Extras", {kinds = [_kind({})]})
	var look := {
		scene = Rigs.pack(Rigs.skinned()),
		sprite_frames =
		Sheets.frames(
			{
				idle = Color.RED,
				walk = Color.RED,
				attack = Color.RED,
				die = Color.RED,
				Wave = WAVE_COLOR
			}
		),
		radius_variation = 0.0,
	}
	_add_crowd("Dancers", {kinds = [_kind(look)]})
	if grid:
		_add_crowd("Raiders", {kinds = [_kind({health = 16.0, sight_range = 6.0})], team = 1})


## The global position of a place on the ground.
func at(place: Vector2) -> Variant:
	var point = space.at(place.x, place.y)
	if _ground == "colliders":
		point.y = _hill(place.x, place.y)
	return point


## The reverse of `at`.
func place_of(point) -> Vector2:
	return (Vector2(point.x, point.z) if point is Vector3 else point) / space.unit


func cell_at(place: Vector2) -> Vector2i:
	var point = at(place)
	return grid.world_to_cell_3d(point) if point is Vector3 else grid.world_to_cell_2d(point)


## The cells that reach into an area.
func cells_in(area: Rect2) -> Array:
	var cells := {}
	for step in Kits.tiles(Vector2i(area.size * 2)):
		cells[cell_at(area.position + (Vector2(step) + Vector2(0.5, 0.5)) / 2)] = true
	return cells.keys()


## The grid, if there is one, and the crowds, by name.
func parts() -> Dictionary:
	return {Grid = grid}.merged(crowds) if grid else crowds


func _add_grid() -> void:
	var level := space.marker(0, 0, self)
	grid = NavGrid.new()
	var squares := {cell_size = CELL * space.unit, region = Rect2i(Vector2i.ZERO, CELLS)}
	match _ground:
		"squares":
			Shapes.with(grid, squares)
		"hexagons":
			grid.map = Kits.tile_map()
			grid.map.tile_set.tile_shape = TileSet.TILE_SHAPE_HEXAGON
			grid.map.tile_set.tile_size = Vector2i(32, 40)
			for cell in Kits.tiles(CELLS + Vector2i(1, 1)):
				grid.map.set_cell(cell - Vector2i.ONE, 0, Vector2i.ZERO)
			level.add_child(grid.map)
		"colliders":
			Shapes.with(grid, squares)
			level.add_child(Shapes.terrain(roundi(CELLS.y * CELL), _hill))
			var low := Vector3(WALL.position.x, -1, WALL.position.y)
			level.add_child(Shapes.block(low, Vector3(WALL.end.x, 6, WALL.end.y)))
			grid.colliders = level
	level.add_child(grid)


func _add_marker(marker_name: String, place: Vector2) -> Node:
	return Rigs.child(self, Crowds.marker(at(place)), marker_name)


func _add_crowd(crowd_name: String, properties: Dictionary) -> void:
	var shared := CROWD.merged({team = 0, target_radius = 0.5 * space.unit})
	crowds[crowd_name] = space.crowd(properties.merged(shared), self)
	crowds[crowd_name].name = crowd_name


func _kind(properties: Dictionary) -> Resource:
	return space.kind(properties.merged(KIND).merged(BODY))


static func _hill(x: float, z: float) -> float:
	return x / 16.0 + absf(z - 24.0) / 10.0
