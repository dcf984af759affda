@tool
extends TestCase
## Builds small levels for the navigation tests.

const ROOM := """
	#########
	#.......#
	#.......#
	#.......#
	#########
"""
const BEND := """
	#######
	#.....#
	#####.#
	#.....#
	#######
"""

var grid: NavGrid


func make_grid(text: String, parent: Node = self) -> NavGrid:
	grid = add(NavGrid.new(), parent)
	grid.load_text(text)
	return grid


func body_at(x: int, y: int) -> Node3D:
	var body: Node3D = add(Node3D.new())
	put(body, x, y)
	return body


func put(body: Node3D, x: int, y: int) -> void:
	body.global_position = grid.cell_to_world_3d(Vector2i(x, y))


func cell_of(body: Node3D) -> Vector2i:
	return grid.world_to_cell_3d(body.global_position)


func navigator_at(x: int, y: int, target: Node = null) -> MazeNavigator:
	var navigator: MazeNavigator = add(MazeNavigator.new(), body_at(x, y))
	navigator.target = target
	return navigator


func agent_at(x: int, y: int, target: Node = null) -> AStarAgent:
	var agent: AStarAgent = add(AStarAgent.new(), body_at(x, y))
	agent.target = target
	return agent


## Returns a MazeNavigator and an AStarAgent, for tests of the behaviour that they share.
func both_at(x: int, y: int, target: Node = null) -> Array:
	return [navigator_at(x, y, target), agent_at(x, y, target)]


## Tile 0 is floor, 1 has a collision polygon, 2 is marked solid and 3 costs 5.
func make_tile_set() -> TileSet:
	var tile_set := TileSet.new()
	tile_set.add_physics_layer()
	for layer in [["solid", TYPE_BOOL], ["cost", TYPE_FLOAT]]:
		var index := tile_set.get_custom_data_layers_count()
		tile_set.add_custom_data_layer()
		tile_set.set_custom_data_layer_name(index, layer[0])
		tile_set.set_custom_data_layer_type(index, layer[1])
	var atlas := TileSetAtlasSource.new()
	var image := Image.create(64, 16, false, Image.FORMAT_RGB8)
	image.fill(Color.DIM_GRAY)
	atlas.texture = ImageTexture.create_from_image(image)
	tile_set.add_source(atlas, 0)
	for tile in 4:
		atlas.create_tile(Vector2i(tile, 0))
	var wall := atlas.get_tile_data(Vector2i(1, 0), 0)
	wall.add_collision_polygon(0)
	wall.set_collision_polygon_points(0, 0, [Vector2(-8, -8), Vector2(8, -8), Vector2(0, 8)])
	atlas.get_tile_data(Vector2i(2, 0), 0).set_custom_data("solid", true)
	atlas.get_tile_data(Vector2i(3, 0), 0).set_custom_data("cost", 5.0)
	return tile_set


## Returns a layer with the tile numbers of `rows`, starting at `origin`. A space leaves a cell
## empty.
func make_layer(rows: Array, origin := Vector2i.ZERO, parent: Node = self) -> TileMapLayer:
	var layer: TileMapLayer = add(TileMapLayer.new(), parent)
	layer.tile_set = make_tile_set()
	for y in rows.size():
		for x in rows[y].length():
			if rows[y][x] != " ":
				layer.set_cell(origin + Vector2i(x, y), 0, Vector2i(int(rows[y][x]), 0))
	return layer
