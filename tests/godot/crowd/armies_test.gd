extends "res://tests/godot/weapons/weapons_case.gd"
## Checks the orders and the steering of armies through the nodes.


func test_guards_of_the_nodes_own_kind_go_six_metres_after_an_enemy_and_return():
	await in_both(
		func():
			var army := space.crowd({team = 1, health = 9.0})
			var guard: int = army.spawn(space.at(0, 0))
			army.order_move([guard], space.at(1, 0))
			run(2.0)
			var horde := stand([[8, 0], [1, 9]], {health = 2.0})
			run(12.0)
			assert_eq(Array(horde.get_positions()), [space.at(1, 9)])
			assert_near(metres(army.get_agent_position(guard)), Vector2(1, 0), 0.3)
	)


func test_a_formation_passes_a_gate_and_ends_facing_the_given_way():
	await in_both(
		func():
			build_wall(0)
			for y in 3:
				grid.set_solid(Vector2i(0, y + 10), false)
			var army := space.crowd()
			var ids: PackedInt64Array = army.spawn_in_area(100, space.area(-25, -10, 20, 20))
			var slots := range(100).map(
				func(index): return space.at(8 + index % 10 * 1.2, (index - index % 10) * 0.12)
			)
			var arrivals := watch(army.agents_arrived)
			army.order_formation(ids, slots, space.at(0, -1))
			run(45.0)
			assert_eq(arrivals.reduce(func(sum, batch): return sum + batch[0].size(), 0), 100)
			for slot in slots:
				var transform = army.get_agent_transform(army.get_nearest(slot))
				assert_near(metres(transform.origin), metres(slot), 0.3)
				var facing = transform.basis.z if transform is Transform3D else transform.x
				assert_near(facing, space.at(0, -1).normalized(), 0.03)
	)


func test_a_bad_order_logs_one_error_and_the_old_order_stays():
	await in_both(
		func():
			var army := space.crowd({team = 1})
			var ids: PackedInt64Array = army.spawn_many([space.at(0, 0), space.at(0, 2)])
			var strangers := space.crowd({grid = space.grid(9, 9, add(Node.new()))})
			army.grid = grid
			army.order_move(ids, space.at(9, 0))
			var bad = space.at(NAN, 0)
			for case in [
				["order_attack_move", [ids, bad], "NaN"],
				["order_move", [ids, bad, true], "NaN"],
				["order_formation", [ids, [space.at(1, 1)], space.at(1, 0)], "too few"],
				["order_formation", [ids, [space.at(1, 1), bad], space.at(1, 0)], "NaN"],
				["order_attack", [ids, strangers, strangers.spawn(space.at(1, 1))], "world"],
				["order_attack", [ids, null, 1], "null"],
				["order_attack", [ids, army, ids[0]], "team 1"],
				["set_agents_velocity", [ids, [space.at(1, 0)], 1.0], "pair up"],
				["set_agents_velocity", [ids, [bad, bad], 1.0], "NaN"],
				["set_agents_facing", [ids, space.at(0, 0)], "direction"],
				["set_agents_marker", [ids, Color(NAN, 0, 0)], "NaN"],
			]:
				army.callv(case[0], case[1])
				assert_error(case[0], case[2])
			army.order_attack(ids, army, 12345)
			run(5.0)
			assert_eq(army.query_radius(space.at(9, 0), space.unit).size(), 2)
	)


func test_weapons_go_by_the_team_of_each_agent():
	await in_both(
		func():
			var horde := stand([[-1, 0], [4, 0]], {attack_damage = 0.0})
			horde.set_agents_team([horde.get_nearest(space.at(-1, 0))], 1)
			space.gun({pierce = 5}, {team = 1}).fire([space.chest(-4, 0)], [space.at(1, 0)])
			var splash := space.gun({splash_radius = 7.0, damage = 4.0}, {team = 1})
			splash.fire([space.chest(4, -4)], [space.at(0, 1)])
			var zone := space.zone(9.0, {damage = 10.0, hit_interval = INF, team = 0})
			run(1.0)
			assert_eq(healths(horde), [90.0, 95.0])
			zone.damage = 0.0
			zone.solid = true
			run(2.0)
			var ids: PackedInt64Array = horde.get_ids()
			ids.sort()
			assert_gt(metres(horde.get_agent_position(ids[0])).length(), 9.0)
			assert_lt(metres(horde.get_agent_position(ids[1])).length(), 7.0)
	)


func test_a_charmed_agents_attacks_name_its_own_crowd():
	await in_both(
		func():
			var horde := stand([[0, 0], [1.2, 0]])
			var attacks := watch(horde.agents_attacked)
			horde.set_agents_team(horde.get_ids().slice(1), 1)
			run(2.0)
			assert_eq(attacks[0][0], horde)
			assert_lt(healths(horde).max(), 100.0)
	)


func test_a_battle_goes_on_exactly_after_a_load():
	await in_both(
		func():
			var horde := space.crowd({health = 9.0})
			var army := space.crowd({team = 1, health = 9.0})
			for y in 12:
				grid.set_breakable(Vector2i(5, y), 9.0, 1)
			var foes: PackedInt64Array = horde.spawn_in_area(80, space.area(-30, -10, 20, 20))
			var ids: PackedInt64Array = army.spawn_in_area(80, space.area(10, -10, 20, 20))
			var slots := range(40).map(func(index): return space.at(-index % 4, index * 0.3))
			army.order_formation(ids.slice(0, 40), slots, space.at(-1, 0))
			army.order_attack(ids.slice(40, 50), horde, foes[0])
			army.order_route(ids.slice(50, 60), [space.at(0, -9), space.at(9, -9)], true)
			army.order_attack_move(ids.slice(30), space.at(-30, 0), true)
			army.set_agents_marker(ids, Color.GOLD)
			horde.set_agents_team(foes.slice(70), 1)
			horde.set_agents_velocity([foes[9]], [space.at(3, 0)], 9.0)
			var world := grid.get_crowd_world()
			for leg in 4:
				var bytes := world.save_state()
				run(4.0)
				var checksum := world.get_checksum()
				assert_eq(world.load_state(bytes), OK)
				run(4.0)
				assert_eq(world.get_checksum(), checksum)
	)
