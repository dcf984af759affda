extends "res://tests/godot/navigation/stage.gd"


func test_costs_equal_those_of_astargrid2d_in_every_mode():
	var random := RandomNumberGenerator.new()
	random.seed = 7
	var agent: AStarAgent = add(AStarAgent.new())
	grid = add(NavGrid.new())
	for trial in 16:
		var stock := _fill_both(random, trial >= 8)
		agent.diagonal_mode = trial % 4
		stock.diagonal_mode = trial % 4
		for query in 20:
			var ends := range(2).map(
				func(_end): return Vector2i(random.randi() % 24, random.randi() % 24)
			)
			if grid.is_solid(ends[0]):
				continue
			var ours := agent.find_path(ends[0], ends[1])
			var theirs := stock.get_id_path(ends[0], ends[1])
			assert_near(_cost(ours), _cost(theirs), 0.001)
			assert_near(agent.get_path_cost(), _cost(theirs), 0.001)


func test_statuses():
	make_grid("..#.")
	var agent: AStarAgent = add(AStarAgent.new())
	assert_eq(agent.get_path_status(), AStarAgent.PATH_NONE)
	for case in [
		[0, 1, AStarAgent.PATH_FOUND, 2],
		[0, 3, AStarAgent.PATH_UNREACHABLE, 0],
		[2, 0, AStarAgent.PATH_START_BLOCKED, 0],
		[0, 4, AStarAgent.PATH_OUTSIDE, 0]
	]:
		var path := agent.find_path(Vector2i(case[0], 0), Vector2i(case[1], 0))
		assert_eq([agent.get_path_status(), path.size()], case.slice(2))
	agent.allow_partial_path = true
	assert_eq(agent.find_path(Vector2i(0, 0), Vector2i(3, 0)), [Vector2i(0, 0), Vector2i(1, 0)])
	assert_eq(agent.get_path_status(), AStarAgent.PATH_PARTIAL)


func test_smooth_path():
	make_grid(ROOM)
	var ends := [Vector2i(1, 1), Vector2i(7, 2)]
	assert_eq(add(AStarAgent.new()).find_smooth_path(ends[0], ends[1]), ends)


func test_a_turn_takes_the_cell_at_once_and_the_actor_glides():
	make_grid("....")
	var target := body_at(3, 0)
	for mode in [AStarAgent.UPDATE_MANUAL, AStarAgent.UPDATE_PHYSICS]:
		var agent := agent_at(0, 0, target)
		agent.update_mode = mode
		var moves := watch(agent.moved)
		var attacks := watch(agent.attacked)
		assert_eq(agent.take_turn(), AStarAgent.ACTION_MOVE)
		assert_eq([agent.get_cell(), cell_of(agent.get_parent())], [Vector2i(1, 0), Vector2i(0, 0)])
		assert_eq(moves, [[Vector2i(0, 0), Vector2i(1, 0)]])
		await physics_frames(60)
		assert_near(agent.get_parent().position, Vector3(1.5, 0, 0.5))
		assert_eq([agent.take_turn(), agent.take_turn()], [1, AStarAgent.ACTION_ATTACK])
		assert_eq(attacks, [[target]])
		agent.get_parent().free()


func test_a_script_that_awaits_one_signal_of_a_turn_hears_the_next():
	make_grid("...")
	var agent := agent_at(0, 0, body_at(2, 0))
	var heard := []
	var listen := func():
		heard.append(await agent.moved)
		await agent.target_reached
		heard.append(agent.get_cell())
	listen.call()
	agent.take_turn()
	assert_eq(heard, [[Vector2i(0, 0), Vector2i(1, 0)], Vector2i(1, 0)])


func test_a_handler_may_take_another_turn_or_free_the_actor_at_once():
	make_grid(".......")
	var agent := agent_at(0, 0, body_at(6, 0))
	agent.moved.connect(func(_from, _to): agent.take_turn(), CONNECT_ONE_SHOT)
	assert_eq(agent.take_turn(), AStarAgent.ACTION_MOVE)
	assert_eq(agent.get_cell(), Vector2i(2, 0))
	var body := agent.get_parent()
	agent.moved.connect(func(_from, _to): body.free())
	assert_eq(agent.take_turn(), AStarAgent.ACTION_MOVE)
	assert_error("freed or unreferenced while a signal")
	assert_eq(grid.get_occupant(Vector2i(3, 0)), null)


func test_a_path_is_an_ordinary_typed_array():
	make_grid("...")
	var path: Array = add(AStarAgent.new()).find_path(Vector2i(2, 0), Vector2i(0, 0))
	assert_eq(path.get_typed_builtin(), TYPE_VECTOR2I)
	path.append(Vector2i(-1, 7))
	assert_eq(path, [Vector2i(2, 0), Vector2i(1, 0), Vector2i(0, 0), Vector2i(-1, 7)])


func test_occupancy_follows_teleports_and_frees_at_once():
	make_grid(ROOM)
	var one := agent_at(1, 2)
	var other := agent_at(4, 2)
	assert_false(Vector2i(4, 2) in one.find_path(Vector2i(1, 2), Vector2i(7, 2)))
	put(other.get_parent(), 4, 1)
	assert_eq(one.find_path(Vector2i(1, 2), Vector2i(7, 2)).size(), 7)
	assert_eq(grid.get_occupant(Vector2i(4, 1)), other.get_parent())
	put(other.get_parent(), 1, 2)
	assert_eq(one.get_cell(), Vector2i(1, 2))
	assert_eq(other.get_cell().distance_squared_to(one.get_cell()), 1)
	one.get_parent().free()
	assert_eq(grid.get_occupant(Vector2i(1, 2)), null)


func test_a_horde_keeps_whole_paths_and_notices_a_teleport_by_the_next_frame():
	make_grid((".".repeat(40) + "\n").repeat(40))
	var target := body_at(39, 39)
	var agents := range(120).map(func(index): return agent_at(index % 12, index / 12, target))
	for turn in 2:
		agents.map(func(agent): return agent.take_turn())
	for agent in agents:
		var path: Array = agent.get_current_path()
		assert_eq([path.front(), path.back()], [agent.get_cell(), Vector2i(39, 39)])
	put(agents[0].get_parent(), 30, 30)
	await process_frames()
	assert_eq(grid.get_occupant(Vector2i(30, 30)), agents[0].get_parent())


func test_agents_added_before_their_grid_hold_cells():
	var body: Node3D = add(Node3D.new())
	add(AStarAgent.new(), body)
	body.position = Vector3(2.5, 0, 1.5)
	assert_eq(make_grid(ROOM).get_occupant(Vector2i(2, 1)), body)


func test_a_pack_surrounds_and_attacks_in_real_time():
	make_grid(".........\n".repeat(5))
	var target := body_at(6, 2)
	var agents := range(5).map(func(_index): return agent_at(1, 2, target))
	var attacks := agents.map(func(agent): return watch(agent.attacked))
	for tick in 360:
		await physics_frames()
		var cells := {}
		for agent in agents:
			cells[agent.get_cell()] = true
		assert_eq(cells.size(), 5)
	assert_eq(attacks.filter(func(hits): return hits.size() in range(2, 7)).size(), 4)


func test_it_walks_to_a_position_with_the_signals_of_navigation_agent():
	make_grid(BEND)
	var agent := agent_at(1, 1)
	var order := []
	for name in ["path_changed", "target_reached", "navigation_finished"]:
		agent.connect(name, func(): order.append(name))
	var waypoints := watch(agent.waypoint_reached)
	agent.set_goal_position_3d(Vector3(4.3, 0, 3.6))
	assert_true(await wait_until(agent.is_navigation_finished))
	await physics_frames(10)
	assert_near(agent.get_parent().position, Vector3(4.3, 0, 3.6))
	assert_eq(order, ["path_changed", "target_reached", "navigation_finished"])
	assert_eq(waypoints.size(), 7)
	assert_eq(waypoints[0], [{"cell": Vector2i(2, 1), "position": Vector3(2.5, 0, 1.5)}])


func test_a_wide_agent_stands_on_the_corner_between_its_cells():
	make_grid(ROOM)
	var agent := agent_at(0, 0, body_at(7, 3))
	agent.agent_size = 2
	agent.get_parent().position = Vector3(2, 0, 2)
	assert_eq(agent.get_cell(), Vector2i(1, 1))
	assert_eq(grid.get_occupant(Vector2i(2, 2)), agent.get_parent())
	assert_true(await wait_until(agent.is_navigation_finished))
	assert_eq(agent.take_turn(), AStarAgent.ACTION_ATTACK)


func _fill_both(random: RandomNumberGenerator, weighted: bool) -> AStarGrid2D:
	var stock := AStarGrid2D.new()
	stock.region = Rect2i(0, 0, 24, 24)
	stock.update()
	grid.region = stock.region
	for index in 24 * 24:
		var cell := Vector2i(index % 24, index / 24)
		grid.set_solid(cell, random.randf() < 0.25)
		grid.set_cost(cell, random.randi_range(1, 9) if weighted else 1)
		stock.set_point_solid(cell, grid.is_solid(cell))
		stock.set_point_weight_scale(cell, grid.get_cost(cell))
	return stock


func _cost(path: Array[Vector2i]) -> float:
	var cost := 0.0 if path else INF
	for step in range(1, path.size()):
		cost += grid.get_cost(path[step]) * path[step].distance_to(path[step - 1])
	return cost
