extends "stage.gd"
## Tests layers, links, the field of view, and agents that meet.


func test_layers_share_one_occupancy():
	make_grid(".....\n.....\n.....")
	for y in 2:
		grid.set_cell_layers(Vector2i(2, y), 2)
	var movers := both_at(0, 0, body_at(4, 0))
	assert_eq(movers[1].find_path(Vector2i(0, 0), Vector2i(4, 0)).size(), 9)
	for mover in movers:
		mover.navigation_layers = 2
	assert_eq(movers[0].get_distance(Vector2i(0, 0)), 4.0)
	assert_eq(
		range(3).map(func(_turn): return movers[1].take_turn()).count(AStarAgent.ACTION_MOVE), 3
	)
	var walker := agent_at(4, 2)
	walker.actors_block = true
	assert_eq(walker.find_path(Vector2i(4, 2), Vector2i(3, 0)), [])
	assert_eq(walker.get_reachable_cells(9).size(), 12)
	assert_true(grid.has_line_of_sight(Vector2i(0, 0), Vector2i(4, 0)))


func test_a_game_may_play_the_jump_of_a_link():
	make_grid("...#####...")
	grid.add_link(Vector2i(2, 0), Vector2i(8, 0), 1.0, false)
	for mover in both_at(0, 0):
		var body: Node3D = mover.get_parent()
		var jumps := watch(mover.link_reached)
		mover.link_reached.connect(func(_from, _to): mover.speed = 0.0)
		mover.set_goal_cells([Vector2i(10, 0)])
		await physics_frames(60)
		assert_eq([jumps, cell_of(body)], [[[Vector2i(2, 0), Vector2i(8, 0)]], Vector2i(2, 0)])
		await create_tween().tween_property(body, "position", Vector3(8.5, 0, 0.5), 0.3).finished
		mover.speed = 3.0
		await physics_frames(60)
		assert_eq([jumps.size(), cell_of(body)], [1, Vector2i(10, 0)])
		body.free()
	assert_false(grid.are_cells_connected(Vector2i(8, 0), Vector2i(2, 0)))
	grid.remove_link(Vector2i(2, 0), Vector2i(8, 0))
	assert_false(grid.are_cells_connected(Vector2i(2, 0), Vector2i(8, 0)))
	grid.add_link(Vector2i(2, 0), Vector2i(8, 0), NAN)
	assert_error("NavGrid.add_link", "NaN")


func test_the_field_of_view_ends_at_walls():
	make_grid("..#..")
	assert_eq(
		grid.get_visible_cells(Vector2i(0, 0), 9), [Vector2i(0, 0), Vector2i(1, 0), Vector2i(2, 0)]
	)
	assert_eq(grid.get_visible_cells(Vector2i(9, 9), 9), [])


func test_two_that_meet_in_a_dead_end_both_arrive():
	make_grid(".......")
	var agents := [agent_at(0, 0), agent_at(6, 0)]
	var moves := agents.map(func(agent): return watch(agent.moved))
	agents[0].set_goal_cells([Vector2i(6, 0)])
	agents[1].set_goal_cells([Vector2i(0, 0)])
	assert_true(
		await wait_until(
			func(): return agents.all(func(agent): return agent.is_navigation_finished())
		)
	)
	assert_eq(agents.map(func(agent): return cell_of(agent.get_parent()).x), [6, 0])
	assert_eq(moves.map(func(steps): return steps.size()), [6, 6])


func test_an_undo_during_a_glide_takes_effect():
	make_grid(".......")
	var agent := agent_at(0, 0, body_at(6, 0))
	agent.take_turn()
	await physics_frames(4)
	put(agent.get_parent(), 0, 0)
	await physics_frames(30)
	assert_eq([agent.get_cell(), cell_of(agent.get_parent())], [Vector2i.ZERO, Vector2i.ZERO])


func test_a_step_outlasts_a_change_of_grid_in_its_handler():
	var upstairs := make_grid(".......")
	make_grid(".......")
	var agent := agent_at(0, 0, body_at(6, 0))
	agent.grid = grid
	agent.moved.connect(func(_from, _to): agent.grid = upstairs)
	agent.take_turn()
	await physics_frames(30)
	assert_eq([agent.get_cell(), cell_of(agent.get_parent())], [Vector2i(1, 0), Vector2i(1, 0)])
	assert_eq(grid.get_occupant(Vector2i(1, 0)), null)
	assert_eq(upstairs.get_occupant(Vector2i(1, 0)), agent.get_parent())


func test_many_actors_that_are_teleported_swap_places():
	make_grid(".".repeat(50))
	var agents := range(50).map(func(x): return agent_at(x, 0))
	grid.get_occupant(Vector2i.ZERO)
	for x in 50:
		put(agents[x].get_parent(), (x + 7) % 50, 0)
	assert_eq(
		agents.map(func(agent): return agent.get_cell().x),
		range(50).map(func(x): return (x + 7) % 50)
	)


func test_two_armies_share_two_fields_and_fight_to_the_end():
	make_grid((".".repeat(40) + "\n").repeat(40))
	for number in 160:
		var agent := agent_at(
			number % 4 + 36 * (number % 2) - 2 * (number % 2), floori(number / 4.0)
		)
		agent.get_parent().add_to_group(["red", "blue"][number % 2])
		agent.target_group = ["blue", "red"][number % 2]
		agent.attacked.connect(func(target): target.queue_free())
	await physics_frames(30)
	assert_eq(grid.get_statistics().fields, 2)
	var is_over := func(): return ["red", "blue"].map(get_tree().get_node_count_in_group).has(0)
	assert_true(await wait_until(is_over, 2000))


func test_a_lone_chaser_of_a_large_group_sees_a_teleport_and_not_itself():
	make_grid(".".repeat(99))
	var members := range(40).map(func(x): return body_at(50 + x, 0))
	var agent := agent_at(0, 0)
	for member in members + [agent.get_parent()]:
		member.add_to_group("all")
	agent.target_group = "all"
	var attacks := watch(agent.attacked)
	assert_eq(agent.take_turn(), AStarAgent.ACTION_MOVE)
	put(members[9], 2, 0)
	agent.take_turn()
	assert_eq(attacks, [[members[9]]])
