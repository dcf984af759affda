## Builds crowds and their surroundings for the tests.

const TICK := 1.0 / 60.0
const LENGTHS := [
	"radius",
	"wall_radius",
	"speed",
	"attack_range",
	"keep_distance",
	"guard_range",
	"sight_range",
	"wander_speed",
	"homing_range",
	"splash_radius",
	"knock_back",
	"pull"
]
const KIND_PROPERTIES := [
	"radius",
	"speed",
	"health",
	"tint",
	"radius_variation",
	"speed_variation",
	"tint_variation",
	"attack_range",
	"attack_interval",
]


## 3D in metres, then 2D with 16 pixels for each.
static func spaces(test: TestCase) -> Array:
	return [Space.new(test, 1.0), Space.new(test, 16.0)]


static func manual(crowd):
	crowd.initial_count = 0
	crowd.update_mode = CrowdMultiMesh.UPDATE_MANUAL
	return crowd


static func run(crowd, seconds: float) -> void:
	for tick in roundi(seconds / TICK):
		crowd.step(TICK)


static func marker(at) -> Node:
	var node = Node3D.new() if at is Vector3 else Node2D.new()
	node.position = at
	return node


## The twelve or eight numbers of the transform, then the colour, then the custom data.
static func instance(crowd, index: int) -> PackedFloat32Array:
	var stride := 20 if crowd is CrowdMultiMesh else 16
	return crowd.multimesh.buffer.slice(index * stride, (index + 1) * stride)


## Where an instance is drawn, globally.
static func drawn_at(crowd, index: int):
	var floats := instance(crowd, index)
	if crowd is CrowdMultiMesh:
		return crowd.global_transform * Vector3(floats[3], floats[7], floats[11])
	return crowd.global_transform * Vector2(floats[3], floats[7])


## The share of sampled pixels that differ from the top left one.
static func coverage(image: Image) -> float:
	var background := image.get_pixel(0, 0)
	var covered := 0
	for y in range(0, image.get_height(), 4):
		for x in range(0, image.get_width(), 4):
			covered += int(not image.get_pixel(x, y).is_equal_approx(background))
	return covered * 16.0 / (image.get_width() * image.get_height())


## Builds the same scene in either dimension. Lengths are given in metres.
class Space:
	var unit: float
	var _test: TestCase

	func _init(test: TestCase, units_per_metre: float) -> void:
		_test = test
		unit = units_per_metre

	func at(x: float, y: float) -> Variant:
		return Vector3(x, 0, y) if unit == 1.0 else Vector2(x, y) * unit

	func area(x: float, y: float, width: float, height: float) -> Variant:
		if unit == 1.0:
			return AABB(at(x, y), at(width, height))
		return Rect2(at(x, y), at(width, height))

	func marker(x: float, y: float, parent: Node = _test) -> Node:
		var node = Node3D.new() if unit == 1.0 else Node2D.new()
		node.position = at(x, y)
		return _test.add(node, parent)

	func grid(width: int, height: int, parent: Node = _test) -> NavGrid:
		var settings := {"region": Rect2i(0, 0, width, height), "cell_size": unit}
		return _test.add(_with(NavGrid.new(), settings), parent)

	## Manual and empty, unless `properties` say otherwise.
	func crowd(properties := {}, parent: Node = _test) -> Node:
		var node = CrowdMultiMesh.new() if unit == 1.0 else CrowdMultiMesh2D.new()
		var settings := properties.merged({"initial_count": 0, "update_mode": 1})
		return _test.add(_with(node, settings), parent)

	func kind(properties := {}) -> Resource:
		return _with(CrowdKind.new() if unit == 1.0 else CrowdKind2D.new(), properties)

	## Returns a point at the height of an agent's chest.
	func chest(x: float, y: float) -> Variant:
		return Vector3(x, 1, y) if unit == 1.0 else at(x, y)

	func projectile(properties := {}) -> Resource:
		return _with(ProjectileKind.new() if unit == 1.0 else ProjectileKind2D.new(), properties)

	## Returns a manually stepped projectile node with one kind.
	func gun(kind_properties := {}, properties := {}, parent: Node = _test) -> Node:
		var node = ProjectileMultiMesh.new() if unit == 1.0 else ProjectileMultiMesh2D.new()
		var settings := properties.merged({kinds = [projectile(kind_properties)], update_mode = 1})
		return _test.add(_with(node, settings), parent)

	## Returns a manually stepped area. `size` is the radius of a round one, or the sides of a box.
	func zone(size: Variant, properties := {}, parent: Node = _test) -> Node:
		var node = CrowdArea3D.new() if unit == 1.0 else CrowdArea2D.new()
		if size is Vector2:
			node.shape = BoxShape3D.new() if unit == 1.0 else RectangleShape2D.new()
			node.shape.size = chest(size.x, size.y)
		else:
			node.shape = SphereShape3D.new() if unit == 1.0 else CircleShape2D.new()
			node.shape.radius = size * unit
		node.position = chest(0, 0)
		return _test.add(_with(node, properties.merged({update_mode = 1})), parent)

	func _with(object: Object, properties: Dictionary) -> Object:
		for key in properties:
			object.set(key, properties[key] * unit if key in LENGTHS else properties[key])
		return object
