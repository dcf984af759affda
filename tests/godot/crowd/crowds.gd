## Builds crowds and their surroundings for the tests.

const TICK := 1.0 / 60.0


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
