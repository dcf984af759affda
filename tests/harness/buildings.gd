extends RefCounted
## Builds houses with several storeys, for tests and benchmarks.

const Shapes = preload("res://tests/harness/shapes.gd")
const STOREY = 3.0
const SLAB = 0.2


## Returns a slab of `width` whose top leads from `foot` to `top`.
static func ramp(foot: Vector3, top: Vector3, width: float) -> StaticBody3D:
	var turn := Basis.looking_at(top - foot)
	var shape := Shapes.with(BoxShape3D.new(), {size = Vector3(width, SLAB, foot.distance_to(top))})
	return Shapes.body_3d(shape, Transform3D(turn, (foot + top) / 2 - turn.y * SLAB / 2))


## Adds a wall along X, from 0 to `length`. Each opening is a rectangle of X and height, and they
## must be sorted by X.
static func add_wall(parent: Node, corner: Vector3, length: float, openings: Array) -> void:
	var add_block := func(rect: Rect2):
		if rect.has_area():
			var low := corner + Vector3(rect.position.x, rect.position.y, -0.1)
			parent.add_child(Shapes.block(low, low + Vector3(rect.size.x, rect.size.y, 0.2)))
	var x := 0.0
	for opening: Rect2 in openings:
		add_block.call(Rect2(x, 0, opening.position.x - x, STOREY - SLAB))
		x = opening.position.x
		add_block.call(Rect2(x, 0, opening.size.x, opening.position.y))
		add_block.call(Rect2(x, opening.end.y, opening.size.x, STOREY - SLAB - opening.end.y))
		x = opening.end.x
	add_block.call(Rect2(x, 0, length - x, STOREY - SLAB))


## Returns a house of 16 by 12 m, with its origin at a corner. Each storey has a front room and a
## back room, and its flight runs along the back wall. Each door and each flight is missing with the
## chance `closed`.
static func house(random: RandomNumberGenerator, storeys: int, closed := 0.0) -> Node3D:
	var root := Node3D.new()
	var door := func():
		var rect := Rect2(random.randf_range(5.0, 9.0), 0, 1.8, 2.2)
		return [] if random.randf() < closed else [rect]
	for storey in storeys:
		var low := storey * STOREY
		var high := low + STOREY
		var windows := [Rect2(1.5, 0.9, 3, 1.4), Rect2(11.5, 0.9, 3, 1.4)]
		var front: Array = door.call() if storey == 0 else []
		add_wall(root, Vector3(0, low, 0), 16, [windows[0]] + front + [windows[1]])
		add_wall(root, Vector3(0, low, random.randf_range(4.0, 5.0)), 16, door.call())
		add_wall(root, Vector3(0, low, 12), 16, [])
		for x in [0, 16]:
			root.add_child(Shapes.block(Vector3(x - 0.1, low, 0), Vector3(x + 0.1, high, 12)))
		var slabs := [Rect2(0, -0.1, 16, 12.2)]
		if storey + 1 < storeys and random.randf() >= closed:
			root.add_child(ramp(Vector3(4, low, 10.9), Vector3(10, high, 10.9), 2.0))
			slabs = [Rect2(0, -0.1, 16, 10), Rect2(0, 9.9, 4, 2.2), Rect2(10, 9.9, 6, 2.2)]
		for slab: Rect2 in slabs:
			var first := Vector3(slab.position.x, high - SLAB, slab.position.y)
			root.add_child(Shapes.block(first, Vector3(slab.end.x, high, slab.end.y)))
	return root


## Returns a point on the street, and then one in each room from the lowest up, in the house's
## space.
static func rooms(storeys: int) -> Array[Vector3]:
	var points: Array[Vector3] = [Vector3(8, 0, -4)]
	for storey in storeys:
		points.append_array([Vector3(3, storey * STOREY, 2), Vector3(13, storey * STOREY, 7.5)])
	return points


## Adds 40 by 40 m of ground to `level`, and a house in its middle. Returns the house.
static func add_house(level: Node, random_seed: int, storeys: int, closed := 0.0) -> Node3D:
	var random := RandomNumberGenerator.new()
	random.seed = random_seed
	var building := house(random, storeys, closed)
	var middle := Vector3(19 + random.randf(), 0, 19 + random.randf())
	var turn := Basis(Vector3.UP, random.randf() * TAU * mini(random_seed % 3, 1))
	building.transform = Transform3D(turn, middle).translated_local(Vector3(-8, 0, -6))
	level.add_child(Shapes.ground(40))
	level.add_child(building)
	return building
