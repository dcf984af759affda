extends Control
## Shows the whole town, rotated to match the camera. Its children are scaled to draw in metres.

const GROUND: Color = Color(0.07, 0.06, 0.13, 0.96)
const STREET: Color = Color(0.33, 0.32, 0.47)
const PARK: Color = Color(0.16, 0.27, 0.25)
const HORDE: Color = Color(0.45, 0.74, 0.3)
const COIN: Color = Color(1.0, 0.8, 0.25)
const ZOMBIES: Dictionary[StringName, Color] = {
	&"stalker": Color(0.85, 0.5, 1.0), &"hunter": Color(1.0, 0.35, 0.28)
}
const HORDE_PIXELS: int = 128

@export var town: Town

var _horde_image: Image = Image.create_empty(HORDE_PIXELS, HORDE_PIXELS, false, Image.FORMAT_RGBA8)

@onready var _map: Node2D = $Map
@onready var _horde: Sprite2D = $Map/Horde
@onready var _markers: Node2D = $Map/Markers
@onready var _cone: Node2D = $Map/Cone


func _ready() -> void:
	await town.ready
	_map.scale = Vector2.ONE * size.x / town.get_bounds().size.x
	_horde.texture = ImageTexture.create_from_image(_horde_image)
	_horde.scale = Vector2.ONE * town.get_bounds().size.x / HORDE_PIXELS
	pivot_offset = size / 2.0
	rotation = town.camera.global_rotation.y
	_map.queue_redraw()


func _process(_delta: float) -> void:
	_cone.position = _flat(town.player.position)
	_cone.rotation = -town.player.rotation.y


func _refresh() -> void:
	_markers.queue_redraw()
	var pixels_per_metre: float = HORDE_PIXELS / town.get_bounds().size.x
	_horde_image.fill(Color(HORDE, 0.0))
	for at: Vector3 in town.horde.get_positions():
		_horde_image.set_pixel(int(at.x * pixels_per_metre), int(at.z * pixels_per_metre), HORDE)
	(_horde.texture as ImageTexture).update(_horde_image)


func _draw_streets() -> void:
	var tile_size: float = town.roads.cells_per_tile * town.grid.cell_size
	_map.draw_rect(Rect2(Vector2.ZERO, town.roads.size * tile_size).grow(4.0), GROUND)
	for y: int in town.roads.size.y:
		for x: int in town.roads.size.x:
			var piece: int = town.roads.get_piece(Vector2i(x, y))
			if piece != RoadGenerator.PIECE_BUILDING:
				var tile: Rect2 = Rect2(Vector2(x, y) * tile_size, Vector2.ONE * tile_size)
				_map.draw_rect(tile, PARK if piece == RoadGenerator.PIECE_PARK else STREET)


func _draw_markers() -> void:
	for zombie: Zombie in town.get_zombies():
		_draw_dot(zombie.position, 2.5, ZOMBIES[zombie.kind])
	for coin: Vector3 in town.get_goals():
		_draw_dot(coin, 3.5, COIN)


func _draw_dot(at: Vector3, radius: float, color: Color) -> void:
	_markers.draw_circle(_flat(at), radius + 1.5, GROUND)
	_markers.draw_circle(_flat(at), radius, color)


func _flat(point: Vector3) -> Vector2:
	return Vector2(point.x, point.z)
