extends TestCase
## Orders and senses through the nodes, in 3D and in 2D.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")


func test_a_group_arrives_once_and_goes_back_to_the_target_when_cleared() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd({"grid": space.grid(40, 20), "target": space.marker(2, 2)})
		var ids: PackedInt64Array = crowd.spawn_in_area(20, space.area(5, 5, 8, 8))
		var arrivals := watch(crowd.agents_arrived)
		crowd.order_move(ids, space.at(30, 10))
		Crowds.run(crowd, 14.0)
		assert_eq(_ids_in(arrivals, 0), _sorted(ids))
		assert_eq(crowd.query_radius(space.at(30, 10), 3.5 * space.unit).size(), 20)
		assert_eq(crowd.get_agent_state(ids[0]), crowd.STATE_IDLE)
		crowd.order_hold(ids.slice(0, 1))
		crowd.clear_orders(ids.slice(1))
		Crowds.run(crowd, 14.0)
		assert_eq(crowd.query_radius(space.at(2, 2), 6.0 * space.unit).size(), 19)
		assert_eq(_ids_in(arrivals, 0).size(), 20)


func test_a_handler_of_an_arrival_may_give_the_next_order() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd()
		var id: int = crowd.spawn(space.at(0, 0))
		var round_trip := [space.at(6, 0), space.at(6, 6), space.at(0, 0)]
		var arrivals := watch(crowd.agents_arrived)
		crowd.agents_arrived.connect(crowd.order_route.bind(round_trip))
		crowd.order_route([id], round_trip)
		crowd.step(Crowds.TICK)
		assert_near(crowd.get_agent_distance(id) / space.unit, 20.5, 0.1)
		Crowds.run(crowd, 20.0)
		assert_eq(arrivals.size(), 3)


func test_a_chase_sticks_to_its_node_and_ends_with_it() -> void:
	for space in Crowds.spaces(self):
		for ending in ["free", "disable", "remove"]:
			var crowd = space.crowd({"target": space.marker(-9, 0)})
			var deer = space.marker(6, 0)
			var id: int = crowd.spawn(space.at(0, 0))
			var attacks := watch(crowd.agents_attacked)
			crowd.order_chase([id], deer)
			deer.name = "Renamed"
			deer.position = space.at(6, 5)
			Crowds.run(crowd, 4.0)
			assert_eq(attacks[-1], [deer, PackedInt64Array([id])])
			match ending:
				"free":
					deer.free()
				"disable":
					deer.process_mode = Node.PROCESS_MODE_DISABLED
				"remove":
					remove_child(auto_free(deer))
			Crowds.run(crowd, 7.0)
			assert_eq(attacks[-1][0], crowd.target, ending)
			crowd.free()


func test_a_loaded_chase_finds_its_node_by_path() -> void:
	for space in Crowds.spaces(self):
		var levels := [0, 1].map(func(_index): return add(Node.new()))
		var crowds := levels.map(func(level): return space.crowd({}, level))
		for level in levels:
			space.marker(6, 0, level).name = "Deer"
		crowds[0].order_chase([crowds[0].spawn(space.at(0, 0))], levels[0].get_node("Deer"))
		assert_eq(crowds[1].load_state(crowds[0].save_state()), OK)
		var attacks := watch(crowds[1].agents_attacked)
		Crowds.run(crowds[1], 4.0)
		assert_eq(attacks[-1][0], levels[1].get_node("Deer"))


func test_a_bad_order_is_one_error_and_leaves_the_old_one() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd()
		var ids: PackedInt64Array = [crowd.spawn(space.at(0, 0)), 12345, -1]
		crowd.order_move(ids, space.at(3, 0))
		crowd.order_move(ids, space.at(NAN, 0))
		assert_error(".order_move", "NaN")
		crowd.order_route(ids, [])
		assert_error(".order_route", "waypoints is empty")
		crowd.order_chase(ids, null)
		assert_error(".order_chase", "null")
		crowd.order_chase(ids, add(Node.new()))
		assert_error(".order_chase", "has no position")
		crowd.order_chase(ids, auto_free(Node3D.new()))
		assert_error(".order_chase", "not in one tree")
		crowd.make_noise(space.at(0, 0), -1.0)
		assert_error(".make_noise", "radius -1")
		Crowds.run(crowd, 2.0)
		assert_near(crowd.get_agent_position(ids[0]), space.at(3, 0), 0.1 * space.unit)


func test_agents_with_a_sight_range_wait_for_a_noise_and_then_see_the_target() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd({"grid": space.grid(40, 20), "target": space.marker(30, 10)})
		crowd.kinds = [space.kind({"sight_range": 8.0, "keep_distance": 3.0, "attack_range": 4.0})]
		var id: int = crowd.spawn(space.at(5, 10))
		Crowds.run(crowd, 2.0)
		assert_eq(crowd.get_agent_position(id), space.at(5, 10))
		crowd.make_noise(space.at(24, 10), 25.0 * space.unit)
		Crowds.run(crowd, 10.0)
		assert_eq(crowd.get_agent_state(id), crowd.STATE_ATTACKING)
		assert_near(crowd.get_agent_position(id), space.at(26, 10), 0.4 * space.unit)


func test_layers_and_costs_act_through_the_properties() -> void:
	for space in Crowds.spaces(self):
		var grid: NavGrid = space.grid(30, 2)
		for y in 2:
			grid.set_cell_layers(Vector2i(10, y), ~1)
			for x in range(11, 30):
				grid.set_cost(Vector2i(x, y), 3.0)
		assert_eq(
			[grid.get_cell_layers(Vector2i(10, 0)), grid.is_solid(Vector2i(10, 0))],
			[0xfffffffe, true]
		)
		assert_eq(
			[grid.get_cell_layers(Vector2i.ZERO), grid.get_cell_layers(-Vector2i.ONE)],
			[0xffffffff, 0]
		)
		var crowd = space.crowd({"grid": grid, "target": space.marker(29, 0.5), "cost_slows": true})
		crowd.allow_partial_path = false
		crowd.kinds = [space.kind(), space.kind({"navigation_layers": 2})]
		var ids := [crowd.spawn(space.at(2, 1.5), 0), crowd.spawn(space.at(5, 0.5), 1)]
		Crowds.run(crowd, 5.0)
		assert_eq(crowd.get_agent_velocity(ids[0]).length(), 0.0)
		assert_near(crowd.get_agent_velocity(ids[1]).length() / space.unit, 1.0, 0.01)


func test_mass_divides_a_throw() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd()
		crowd.kinds = [space.kind(), space.kind({"radius": 1.0}), space.kind({"mass": 2.0})]
		for case in [[0, 4.0], [1, 1.0], [2, 2.0]]:
			var id: int = crowd.spawn(space.at(0, 9 * case[0]), case[0])
			crowd.knock_back(id, space.at(20, 0))
			Crowds.run(crowd, 2.0)
			assert_near(crowd.get_agent_position(id).x / space.unit, case[1], 0.25)


func _ids_in(emissions: Array, argument: int) -> PackedInt64Array:
	var ids := PackedInt64Array()
	for emission in emissions:
		ids += emission[argument]
	return _sorted(ids)


func _sorted(ids: PackedInt64Array) -> PackedInt64Array:
	var copy := ids.duplicate()
	copy.sort()
	return copy
