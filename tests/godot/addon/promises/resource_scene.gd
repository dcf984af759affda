## Builds the scene that a release records, with every resource, array and node reference in use.

const Kits = preload("../../generators/kits.gd")
const OtherValues = preload("other_values.gd")
const Rigs = preload("res://tests/harness/rigs.gd")
const Shapes = preload("res://tests/harness/shapes.gd")
const Sheets = preload("res://tests/harness/sheets.gd")
const SPRITE_SHADER = """shader_type canvas_item;
#include "res://addons/shamble/crowd_sprite.gdshaderinc"
void vertex() { SHAMBLE_FRAME; }
"""

## The resources that get a file of their own, by its name. Each comes after those that it uses.
var files := {}
var root := Node3D.new()

var _test: TestCase


## The scene is in the tree under `test`, since a grid and a generator need that to do their work.
func _init(test: TestCase) -> void:
	_test = test
	files["effect.tres"] = _off_defaults(CrowdEffect.new())
	root.name = "Root"
	test.add(root)
	var grid := _add_baked_grids()
	_add_crowd_3d(grid)
	_add_crowd_2d(_add_tile_grid())
	_add_block_grid()
	_add(_holder("Picture"), NavGrid.new(), "Grid", {texture = Sheets.square(Color.WHITE, 4)})
	for type in ["AStarAgent", "MazeNavigator"]:
		var links := {grid = grid, target = root.get_node("Target")}
		_add(_holder(type + "Holder"), ClassDB.instantiate(type), type, links)
	_add_weapons(grid)
	_add(root, CrowdSynchronizer.new(), "Synchronizer", {grid = grid})
	_add_town()
	_add_maze()


## One grid keeps its data in the scene, beside its colliders. The other has only a file of data.
func _add_baked_grids() -> NavGrid:
	var level := _holder("Level")
	var bodies := {
		Hill = Shapes.terrain(12, func(x, z): return 0.1 * x + 0.05 * z),
		Wall = Shapes.block(Vector3(5, 0, 0), Vector3(6, 4, 4)),
	}
	for body_name in bodies:
		bodies[body_name].get_child(0).name = "Shape"
		_add(level, bodies[body_name], body_name).get_child(0).owner = root
	var grid: NavGrid = _add(level, NavGrid.new(), "Grid", {colliders = level, cell_size = 0.5})
	# These are the bytes that the editor puts there.
	grid.data = Shapes.with(NavGridData.new(), {bytes = grid.save_state()})
	files["grid_data.res"] = grid.data.duplicate()
	var baked := {cell_size = 0.5, data = files["grid_data.res"]}
	_add(_holder("Baked"), NavGrid.new(), "Grid", baked)
	return grid


func _add_tile_grid() -> NavGrid:
	var holder := _add(root, Node2D.new(), "Tiles")
	var tile_set: TileSet = _test.auto_free(Kits.tile_map(_atlas())).tile_set
	var layers := {}
	for layer_name in ["Floor", "Props", "Annex", "Walls", "Fence"]:
		layers[layer_name] = _add(holder, TileMapLayer.new(), layer_name, {tile_set = tile_set})
	for cell in Kits.tiles(Vector2i(8, 6)):
		layers.Floor.set_cell(cell - Vector2i(2, 1), 0, Vector2i.ZERO)
	var tiles := {
		Props = Vector2i(6, 0),
		Annex = Vector2i(0, 5),
		Walls = Vector2i(-2, -1),
		Fence = Vector2i(5, 4)
	}
	for layer_name in tiles:
		layers[layer_name].set_cell(tiles[layer_name], 0, Vector2i.RIGHT)
	var grid := NavGrid.new()
	grid.map = layers.Floor
	grid.extra_layers = [layers.Props, layers.Annex]
	grid.wall_layers = [layers.Walls, layers.Fence]
	return _add(holder, grid, "Grid")


func _add_block_grid() -> void:
	var holder := _holder("Blocks")
	var map: GridMap = _add(holder, Kits.grid_map(), "Map")
	for cell in Kits.tiles(Vector2i(6, 3)):
		map.set_cell_item(Vector3i(cell.x, 0, cell.y), cell.x)
	var rules := {map = map, wall_items = PackedInt32Array([2, 5]), item_costs = {1: 2.5, 3: 7}}
	_add(holder, NavGrid.new(), "Grid", rules)


func _add_crowd_3d(grid: NavGrid) -> void:
	files["character.tscn"] = Rigs.pack(Rigs.jointed())
	var clips := ["Idle", "Walking_A", "Sword_Attack", "Death_A"]
	var embedded := _kind(CrowdKind.new(), clips, {scene = Rigs.pack(Rigs.jointed()), radius = 0.3})
	files["kind.tres"] = _kind(
		CrowdKind.new(), clips, {scene = files["character.tscn"], radius = 0.4}
	)
	var properties := {
		kinds = [embedded, files["kind.tres"]],
		mesh = Shapes.with(CapsuleMesh.new(), {radius = 0.25}),
		grid = grid,
		target = _add(root, Node3D.new(), "Target", {position = Vector3(9, 1.2, 6)}),
		position = Vector3(3, 0, 8),
		initial_count = 0,
	}
	_add(root, CrowdMultiMesh.new(), "Crowd3D", properties)


func _add_crowd_2d(grid: NavGrid) -> void:
	var colors := {rest = Color.RED, go = Color.GREEN, hit = Color.BLUE, fall = Color.GRAY}
	files["frames.res"] = Sheets.frames(colors, true)
	var own := {sprite_frames = Sheets.frames(colors), radius = 5.0}
	# A scene stores each image as text, which is large.
	for clip in colors:
		for _frame in 3:
			own.sprite_frames.remove_frame(clip, 0)
	var shared := {sprite_frames = files["frames.res"], radius = 6.0}
	files["kind_2d.tres"] = _kind(CrowdKind2D.new(), colors.keys(), shared)
	var properties := {
		kinds = [_kind(CrowdKind2D.new(), colors.keys(), own), files["kind_2d.tres"]],
		mesh = Shapes.with(QuadMesh.new(), {size = Vector2(12, 16)}),
		texture = Sheets.square(Color.ORANGE, 4),
		grid = grid,
		target = _add(root, Node2D.new(), "Target2D", {position = Vector2(72, 24)}),
		position = Vector2(8, 24),
		initial_count = 0,
	}
	_add(root, CrowdMultiMesh2D.new(), "Crowd2D", properties)


func _add_weapons(grid: NavGrid) -> void:
	var effect: CrowdEffect = files["effect.tres"]
	var arrow := _off_defaults(
		Shapes.with(ProjectileKind.new(), {mesh = BoxMesh.new(), effect = effect})
	)
	var bolt := _off_defaults(
		Shapes.with(ProjectileKind2D.new(), {sprite_frames = files["frames.res"], effect = effect})
	)
	root.get_node("Crowd3D").kinds[0].projectile = arrow
	root.get_node("Crowd2D").kinds[0].projectile = bolt
	var flat: NavGrid = root.get_node("Tiles/Grid")
	_add(root, ProjectileMultiMesh.new(), "Gun3D", {kinds = [arrow], grid = grid})
	_add(root, ProjectileMultiMesh2D.new(), "Gun2D", {kinds = [bolt], grid = flat})
	_add(
		root, CrowdArea3D.new(), "Area3D", {shape = BoxShape3D.new(), effect = effect, grid = grid}
	)
	_add(
		root,
		CrowdArea2D.new(),
		"Area2D",
		{shape = CircleShape2D.new(), effect = effect, grid = flat}
	)


func _kind(kind: Resource, clips: Array, properties: Dictionary) -> Resource:
	for index in clips.size():
		kind.set(["idle", "walk", "attack", "death"][index] + "_animation", clips[index])
	kind.set("climb_animation", clips[1])
	kind.set("fall_animation", clips[0])
	var shader := Shapes.with(Shader.new(), {code = SPRITE_SHADER})
	kind.set("material", Shapes.with(ShaderMaterial.new(), {shader = shader}))
	return _off_defaults(Shapes.with(kind, properties))


func _add_town() -> void:
	var town := Kits.town(Kits.grid_map())
	files["piece.tres"] = _off_defaults(Kits.piece(RoadGenerator.PIECE_BUILDING))
	town.building_pieces = [town.building_pieces[0], files["piece.tres"]]
	_off_defaults(town.park_pieces[0])
	town.size = Vector2i(9, 7)
	town.cells_per_tile = 2
	town.map.set_cell_item(Vector3i(1, 0, 1), Kits.USERS_OWN)
	_add_generator("Town", town)


func _add_maze() -> void:
	var maze := MazeGenerator.new()
	maze.size = Vector2i(7, 5)
	maze.output = MazeGenerator.OUTPUT_MAP
	maze.map = Kits.tile_map(_atlas())
	var pieces := ["floor_piece", "wall_piece", "entrance_piece", "exit_piece"]
	for index in pieces.size():
		maze.set(pieces[index], Kits.piece(index))
	maze.map.set_cell(Vector2i(1, 1), 0, Vector2i(Kits.USERS_OWN, 0))
	_add_generator("Maze", maze)


## The generator writes over a tile of the user's, and the scene stores how to bring that back.
func _add_generator(holder_name: String, generator: Node) -> void:
	var holder := _holder(holder_name)
	_add(holder, generator.map, "Map")
	var properties := {
		auto_generate = false,
		grid = _add(holder, NavGrid.new(), "Grid"),
		see_through_target = root.get_node("Target"),
	}
	_test.assert_eq(_add(holder, generator, "Generator", properties).generate(), OK, holder_name)


func _off_defaults(resource: Resource) -> Resource:
	_test.assert_eq(_test.take_errors(), [])
	OtherValues.apply(resource)
	_test.take_errors()
	return resource


## One byte for each pixel, since a scene stores an image as text.
func _atlas() -> Image:
	return Image.create_empty(128, 16, false, Image.FORMAT_L8)


func _holder(holder_name: String) -> Node3D:
	return _add(root, Node3D.new(), holder_name)


func _add(parent: Node, node: Node, node_name: String, properties := {}) -> Node:
	Rigs.child(parent, Shapes.with(node, properties), node_name).owner = root
	return node
