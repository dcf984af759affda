extends MultiMeshInstance3D
## Plants trees around the maze, so that the camera sees no empty space.

const DEPTH: float = 36.0
const SPACING: float = 4.0
## This many metres around the maze stay clear, so that the nearest trees do not hide the player.
const CLEARING: float = 3.0

@export var grid: NavGrid
@export var tree: Mesh


func _ready() -> void:
	var clearing: Rect2 = Rect2(Vector2.ZERO, grid.region.size * grid.cell_size).grow(CLEARING)
	var places: PackedVector2Array = _scatter(clearing.grow(DEPTH), clearing)
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = true
	multimesh.mesh = tree
	multimesh.instance_count = places.size()
	for index: int in places.size():
		var shape: Basis = Basis(Vector3.UP, randf() * TAU).scaled(
			Vector3.ONE * randf_range(0.7, 1.3)
		)
		var middle: Vector3 = Vector3(places[index].x, 0.0, places[index].y) - shape * _get_foot()
		multimesh.set_instance_transform(index, Transform3D(shape, middle))
		multimesh.set_instance_color(
			index, Color(randf_range(0.6, 1.0), randf_range(0.7, 1.0), 0.9)
		)


func _get_foot() -> Vector3:
	return Vector3.UP * tree.get_aabb().position.y


func _scatter(area: Rect2, except: Rect2) -> PackedVector2Array:
	var places: PackedVector2Array = []
	for row: int in int(area.size.y / SPACING):
		for column: int in int(area.size.x / SPACING):
			var place: Vector2 = area.position + Vector2(column + randf(), row + randf()) * SPACING
			if not except.has_point(place):
				places.append(place)
	return places
