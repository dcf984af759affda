@tool
extends RefCounted
## Makes pieces and maps for the generators' tests. A piece's item and atlas column are its PIECE_
## number.

const ROADS = [
	"straight_piece", "corner_piece", "t_junction_piece", "crossroads_piece", "dead_end_piece"
]
## Each piece opens or faces in these directions before it is rotated.
const OPENINGS = [
	[Vector2.UP, Vector2.DOWN],
	[Vector2.UP, Vector2.RIGHT],
	[Vector2.UP, Vector2.RIGHT, Vector2.LEFT],
	[Vector2.UP, Vector2.RIGHT, Vector2.DOWN, Vector2.LEFT],
	[Vector2.UP],
	[Vector2.UP],
	[Vector2.UP],
]
## No piece uses the item or the tile with this number.
const USERS_OWN = 7
const SIDES = [Vector2i.UP, Vector2i.RIGHT, Vector2i.DOWN, Vector2i.LEFT]


static func piece(index: int, root_class := "Node3D", script: Script = null) -> LevelPiece:
	var root: Node = ClassDB.instantiate(root_class)
	root.set_script(script)
	root.set_meta("piece", index)
	var made := LevelPiece.new()
	made.scene = PackedScene.new()
	made.scene.pack(root)
	root.free()
	made.item = index
	made.atlas_coords = Vector2i(index, 0)
	return made


## Returns a small town with every kind of piece. It is written to `map`, or else built from scenes.
static func town(map: Node = null, root_class := "Node3D") -> RoadGenerator:
	var made := RoadGenerator.new()
	made.size = Vector2i(18, 14)
	made.crossroads = true
	made.dead_ends = true
	made.map = map
	made.output = RoadGenerator.OUTPUT_MAP if map else RoadGenerator.OUTPUT_SCENES
	for index in ROADS.size():
		made.set(ROADS[index], piece(index, root_class))
	made.building_pieces = [piece(RoadGenerator.PIECE_BUILDING, root_class)]
	made.park_pieces = [piece(RoadGenerator.PIECE_PARK, root_class)]
	return made


static func grid_map() -> GridMap:
	var map := GridMap.new()
	map.mesh_library = MeshLibrary.new()
	for item in USERS_OWN + 1:
		map.mesh_library.create_item(item)
	return map


static func tile_map(atlas: Image = Image.create_empty(128, 16, false, Image.FORMAT_RGB8)):
	var source := TileSetAtlasSource.new()
	source.texture = ImageTexture.create_from_image(atlas)
	for column in USERS_OWN + 1:
		source.create_tile(Vector2i(column, 0))
	var map := TileMapLayer.new()
	map.tile_set = TileSet.new()
	map.tile_set.add_source(source, 0)
	return map


static func tiles(size: Vector2i) -> Array:
	return range(size.x * size.y).map(
		func(n): return Vector2i(n % size.x, floori(1.0 * n / size.x))
	)


## Returns the sides to which a road must open, or the side that a lot must face, as connection
## bits.
static func wanted_bits(generator: RoadGenerator, tile: Vector2i) -> int:
	var connections := generator.get_connections(tile)
	return connections if connections else 1 << SIDES.find(generator.get_lot_facing(tile))


## Returns the connection bits of a piece after `turn` has been applied to it.
static func turned_bits(index: int, turn: Callable) -> int:
	var bits := 0
	for opening in OPENINGS[index]:
		bits |= 1 << SIDES.find(Vector2i(turn.call(opening).normalized().round()))
	return bits


static func turned_bits_3d(index: int, basis: Basis) -> int:
	var turn := func(side):
		var turned := basis * Vector3(side.x, 0, side.y)
		return Vector2(turned.x, turned.z)
	return turned_bits(index, turn)


## Returns every node that a generator has built.
static func built(generator: Node, type := "") -> Array:
	return generator.find_children("*", type, true, false)
