extends "weapons_case.gd"
## Effects, the signal that reports damage, and saves in the middle of a fight.


func test_a_short_slow_does_not_end_a_long_freeze() -> void:
	await in_both(_freeze)


func _freeze() -> void:
	var crowd := stand([[0, 0]], {speed = 4.0}, {target = space.marker(35, 0)})
	var ids: PackedInt64Array = crowd.get_ids()
	crowd.add_agents_effect(ids, effect({speed_scale = 0.0, duration = 2.0}))
	crowd.add_agents_effect(ids, effect({speed_scale = 0.5, duration = 0.5}))
	run(1.9)
	assert_eq(metres(crowd.get_positions()[0]), Vector2.ZERO)
	var slow := effect({speed_scale = 0.5, duration = INF, max_stacks = 2})
	for stack in 3:
		crowd.add_agents_effect(ids, slow)
	run(1.0)
	assert_near(_walked(crowd), 1.0, 0.05)
	crowd.remove_agents_effect(ids, slow)
	run(1.0)
	assert_near(_walked(crowd), 4.0, 0.05)


func test_poison_ignores_armour_and_credits_its_weapon_with_the_kill() -> void:
	await in_both(_poison)


func _poison() -> void:
	var crowd := stand([[1, 0]], {health = 10.0, armor = 50.0})
	var cloud := space.zone(
		3.0, {effect = effect({damage_per_second = 4.0, duration = 5.0}), hit_interval = INF}
	)
	var order := []
	crowd.agents_damaged.connect(func(_ids, _amounts, source, _shots): order.append(source))
	crowd.agents_died.connect(func(_ids, _positions): order.append("died"))
	run(2.2)
	assert_eq(crowd.get_count(), 1)
	run(0.6)
	assert_eq(order.slice(-2), [cloud, "died"])


func test_every_way_to_damage_is_reported_with_armour_and_effects() -> void:
	await in_both(_one_path)


func _one_path() -> void:
	var victims := stand([[0, 0]], {armor = 1.0, health = 1000.0, attack_damage = 0.0})
	var id: int = victims.get_ids()[0]
	victims.add_agents_effect([id], effect({damage_taken_scale = 2.0, duration = INF}))
	var hurts := watch(victims.agents_damaged)
	victims.damage(id, 2.0)
	victims.damage_radius(space.at(0, 0), space.unit, 3.0)
	victims.damage_many([id, id, -5], [4.0, 0.5, 9.0])
	run(0.1)
	assert_eq(
		hurts,
		[
			[
				PackedInt64Array([id, id, id]),
				PackedFloat32Array([2, 4, 6]),
				null,
				PackedInt64Array([-1, -1, -1])
			]
		]
	)
	var attackers := stand([[1.2, 0]], {attack_damage = 3.0}, {team = 1})
	attackers.add_agents_effect(
		attackers.get_ids(), effect({damage_dealt_scale = 3.0, duration = INF})
	)
	run(2.0)
	assert_eq(hurts[1].slice(1), [PackedFloat32Array([16]), attackers, attackers.get_ids()])


func test_bad_damage_changes_nothing() -> void:
	await in_both(_bad_input)


func _bad_input() -> void:
	var crowd := stand([[0, 0], [3, 0]])
	crowd.damage_many(crowd.get_ids(), [1.0])
	assert_error("damage_many", "amounts")
	crowd.damage_many(crowd.get_ids(), [1.0, NAN])
	assert_error("damage_many", "NaN")
	crowd.add_agents_effect(crowd.get_ids(), null)
	assert_error("add_agents_effect", "effect")
	assert_eq(healths(crowd), [100.0, 100.0])


func test_a_saved_fight_goes_on_exactly_in_a_new_scene_at_any_thread_count() -> void:
	await in_both(_saves)


func _saves() -> void:
	var results := []
	var saved := PackedByteArray()
	for threads in [1, 3]:
		var nodes := _build_fight(threads)
		var world := grid.get_crowd_world()
		if saved.is_empty():
			_fight(nodes, 90)
			saved = world.save_state()
		else:
			assert_eq(world.load_state(saved), OK)
			assert_eq(world.save_state(), saved)
		var hurts := watch(nodes[0].agents_damaged)
		_fight(nodes, 90)
		assert_gt(hurts.size(), 90)
		results.append(
			[
				world.get_checksum(),
				nodes[2].get_positions(),
				hurts.map(func(own): return own.slice(0, 2))
			]
		)
		nodes.map(func(node): node.free())
	assert_true(results[0] == results[1])


func test_a_handler_may_free_the_weapon_and_a_level_may_leave_and_come_back() -> void:
	await in_both(_lifetime)


func _lifetime() -> void:
	var crowd := stand([[3, 0], [6, 0]])
	var gun := space.gun({pierce = 3, effect = effect({damage_per_second = 4.0})})
	gun.fire([space.chest(0, 0)], [space.at(1, 0)])
	remove_child(gun)
	run(0.5)
	add_child(gun)
	crowd.agents_damaged.connect(func(..._arguments): gun.free(), CONNECT_ONE_SHOT)
	run(2.0)
	assert_eq(healths(crowd).map(roundi), [95, 100])


func _walked(crowd: Node) -> float:
	var before := metres(crowd.get_positions()[0])
	run(1.0)
	return before.distance_to(metres(crowd.get_positions()[0]))


func _build_fight(threads: int) -> Array:
	build_wall(20)
	var poison := effect({damage_per_second = 3.0, speed_scale = 0.8, max_stacks = 3})
	var arrow := space.projectile({speed = 12.0, effect = poison})
	var horde := stand(
		[], {speed = 3.0, health = 30.0}, {name = "Horde", seed = 1, thread_count = threads}
	)
	horde.spawn_in_area(1500, space.area(-35, -35, 50, 70))
	var archers := stand(
		[[0, 0], [1, 1], [2, 0]],
		{attack_range = 15.0, health = 1e4, projectile = arrow},
		{name = "Archers", team = 1, seed = 2}
	)
	var missile := {
		speed = 9.0, pierce = 4, bounces = 2, homing_range = 4.0, knock_back = 3.0, effect = poison
	}
	var gun := space.gun(missile, {name = "Gun", team = 1})
	var area := space.zone(
		4.0, {name = "Area", team = 1, damage = 2.0, pull = 2.0, effect = poison}
	)
	return [horde, archers, gun, area]


func _fight(nodes: Array, ticks: int) -> void:
	for step in ticks:
		var tick := grid.get_crowd_world().get_tick()
		var directions := range(12).map(
			func(index): return space.at(cos(tick + index), sin(tick + index))
		)
		nodes[2].fire(directions.map(func(_direction): return space.chest(0, 0)), directions)
		nodes[3].position = space.chest(tick / 10.0, 3)
		run(Crowds.TICK)
