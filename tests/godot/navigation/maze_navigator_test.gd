extends "res://tests/godot/navigation/stage.gd"


func test_queries_need_no_actor():
	make_grid("..3.#.")
	var navigator = add(MazeNavigator.new())
	navigator.set_goal_cells([Vector2i(3, 0)])
	assert_eq(navigator.get_distance(Vector2i(0, 0)), 5.0)
	assert_eq(navigator.get_next_cell(Vector2i(0, 0)), Vector2i(1, 0))
	for cell in [Vector2i(4, 0), Vector2i(5, 0), Vector2i(-9, 0)]:
		assert_eq([navigator.get_distance(cell), navigator.get_next_cell(cell)], [INF, cell])
	assert_eq(navigator.get_cells_within(Vector2i(1, 0), 2), [Vector2i(1, 0), Vector2i(0, 0)])
	navigator.step(1.0)
	navigator.set_goal_cells([1])
	assert_error("MazeNavigator.set_goal_cells", "Vector2i")


func test_it_walks_round_a_bend_faces_its_way_and_catches_once():
	make_grid(BEND)
	var target := body_at(1, 3)
	target.position.x -= 0.3
	var navigator := navigator_at(1, 1, target)
	var body: Node3D = navigator.get_parent()
	body.position.y = 7
	var caught := watch(navigator.target_reached)
	await physics_frames(60)
	assert_near(body.position, Vector3(4.5, 7, 1.5), 0.06)
	assert_near(-body.basis.z, Vector3.RIGHT)
	assert_eq(navigator.get_state(), MazeNavigator.STATE_CHASING)
	assert_eq(navigator.get_current_path().back(), Vector2i(1, 3))
	await physics_frames(180)
	assert_near(body.position, target.position + Vector3.UP * 7)
	assert_near(-body.basis.z, Vector3.LEFT)
	assert_eq(caught.size(), 1)


func test_it_moves_in_2d_over_tiles():
	grid = add(NavGrid.new())
	grid.map = make_layer(["010", "000"], Vector2i(-3, -3))
	var body: Node2D = add(Node2D.new())
	body.position = grid.cell_to_world_2d(Vector2i(-3, -3))
	var navigator: MazeNavigator = add(MazeNavigator.new(), body)
	navigator.update_mode = MazeNavigator.UPDATE_MANUAL
	navigator.set_goal_cells([Vector2i(-1, -3)])
	await physics_frames(3)
	navigator.step(1.0 / 3.0)
	assert_near(body.position, grid.cell_to_world_2d(Vector2i(-3, -2)), 0.01)
	assert_near(body.rotation, PI / 2)


func test_a_thousand_share_one_field_that_is_rebuilt_only_on_change():
	make_grid(ROOM)
	var target := body_at(7, 3)
	var navigators := range(1000).map(func(_index): return navigator_at(1, 1, target))
	await physics_frames(5)
	target.position.x += 0.2
	await physics_frames(5)
	assert_eq([grid.get_statistics().fields, grid.get_statistics().field_builds], [1, 1])
	put(target, 7, 2)
	await physics_frames(21)
	grid.set_solid(Vector2i(4, 2))
	await physics_frames(21)
	assert_eq([grid.get_statistics().fields, grid.get_statistics().field_builds], [1, 3])
	for navigator in navigators:
		navigator.free()
	assert_eq(grid.get_statistics().fields, 0)


func test_sight_wander_and_flee():
	make_grid(ROOM)
	var navigator := navigator_at(4, 2, body_at(1, 2))
	navigator.sight_range = 2
	navigator.step(1.0)
	assert_eq(navigator.get_state(), MazeNavigator.STATE_IDLE)
	navigator.wander = true
	navigator.step(0.3)
	assert_eq(navigator.get_state(), MazeNavigator.STATE_WANDERING)
	navigator.sight_range = 0
	navigator.flee = true
	navigator.step(9.0)
	assert_eq(navigator.get_state(), MazeNavigator.STATE_FLEEING)
	assert_eq(cell_of(navigator.get_parent()).x, 7)
