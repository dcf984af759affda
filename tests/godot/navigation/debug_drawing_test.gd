extends "res://tests/godot/navigation/stage.gd"

const RENDERERS = ["gl_compatibility", "forward_plus"]
const LEVEL := """
	####################
	#......#...........#
	#.####.#.#########.#
	#.#....#.#..555....#
	#.#.####.#..595.####
	#.#......#..555....#
	#.######.#########.#
	#..................#
	#..22..#####.......#
	#..22..............#
	####################
"""


func test_pixels_in_2d():
	var world: Node2D = add(Node2D.new())
	make_grid(LEVEL, world).cell_size = 32
	var bodies := [Vector2i(11, 4), Vector2i(1, 1), Vector2i(1, 9)].map(
		func(cell):
			var body: Node2D = add(Node2D.new(), world)
			body.position = grid.cell_to_world_2d(cell)
			return body
	)
	await _look_at("navigation_debug_2d", bodies, grid.cell_to_world_2d)


func test_pixels_in_3d():
	make_grid(LEVEL, add(Node3D.new()))
	var camera: Camera3D = add(Camera3D.new())
	camera.look_at_from_position(Vector3(10, 9, 10), Vector3(10, 0, 6))
	var bodies := [body_at(11, 4), body_at(1, 1), body_at(1, 9)]
	var pixel := func(cell): return camera.unproject_position(grid.cell_to_world_3d(cell))
	await _look_at("navigation_debug_3d", bodies, pixel)


func _look_at(file: String, bodies: Array, pixel: Callable):
	var blank := await screenshot()
	var nodes := [add(MazeNavigator.new(), bodies[1]), add(AStarAgent.new(), bodies[2])]
	for mover in nodes:
		mover.target = bodies[0]
		mover.speed = 0.1
	for node in nodes + [grid]:
		node.debug_enabled = true
	await physics_frames(3)
	var image := await screenshot(file)
	var wall := image.get_pixelv(pixel.call(Vector2i(7, 2)))
	assert_gt(wall.r, wall.b + 0.2, "walls are red")
	var path := image.get_pixelv(pixel.call(Vector2i(18, 6)))
	assert_gt(path.g, path.b + 0.3, "paths are yellow")
	var field := image.get_pixelv(pixel.call(Vector2i(10, 3)) + Vector2(9, 7))
	assert_gt(field.b, field.r + 0.1, "the field is blue")
	for node in nodes + [grid]:
		node.debug_enabled = false
	await process_frames()
	assert_true((await screenshot()).get_data() == blank.get_data(), "nothing is left")
