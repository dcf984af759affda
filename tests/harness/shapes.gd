@tool
extends RefCounted
## Makes static bodies for the tests of NavGrid.colliders.


static func body_3d(shape: Shape3D, transform := Transform3D.IDENTITY) -> StaticBody3D:
	var body := StaticBody3D.new()
	var collision := CollisionShape3D.new()
	collision.shape = shape
	body.add_child(collision)
	body.transform = transform
	return body


static func body_2d(shape: Shape2D, transform := Transform2D.IDENTITY) -> StaticBody2D:
	var body := StaticBody2D.new()
	var collision := CollisionShape2D.new()
	collision.shape = shape
	body.add_child(collision)
	body.transform = transform
	return body


static func block(low: Vector3, high: Vector3) -> StaticBody3D:
	return body_3d(
		with(BoxShape3D.new(), {size = high - low}), Transform3D(Basis(), (low + high) / 2)
	)


static func rectangle(rect: Rect2) -> StaticBody2D:
	return body_2d(
		with(RectangleShape2D.new(), {size = rect.size}), Transform2D(0, rect.get_center())
	)


static func ground(side: float) -> StaticBody3D:
	return block(Vector3.DOWN, Vector3(side, 0, side))


## Returns a square terrain from (0, 0) to `side`, with the heights of `height.call(x, z)`.
static func terrain(side: int, height: Callable) -> StaticBody3D:
	var heights := PackedFloat32Array()
	for z in side + 1:
		for x in side + 1:
			heights.append(height.call(x, z))
	var size := {map_width = side + 1, map_depth = side + 1, map_data = heights}
	return body_3d(
		with(HeightMapShape3D.new(), size), Transform3D(Basis(), Vector3(side, 0, side) / 2)
	)


## Returns a wedge of `size`, centred on the origin, that rises towards +X.
static func wedge(size: Vector3) -> ConvexPolygonShape3D:
	var points := PackedVector3Array()
	for z in [-0.5, 0.5]:
		for corner in [Vector2(-0.5, -0.5), Vector2(0.5, -0.5), Vector2(0.5, 0.5)]:
			points.append(Vector3(corner.x, corner.y, z) * size)
	return with(ConvexPolygonShape3D.new(), {points = points})


static func with(object: Object, properties: Dictionary) -> Object:
	for key in properties:
		object.set(key, properties[key])
	return object
