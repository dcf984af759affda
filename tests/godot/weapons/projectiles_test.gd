extends "weapons_case.gd"

const Yard := preload("res://tests/godot/crowd/yard.gd")


func test_a_bullet_of_any_speed_pierces_in_order_and_says_who_it_hurt() -> void:
	await in_both(_pierce)


func _pierce() -> void:
	for speed in [20.0, 100_000.0]:
		var crowd := stand([[4, 0], [8, 0], [12, 0], [16, 0]], {armor = 2.0})
		var gun := space.gun({speed = speed, damage = 5.0, pierce = 2})
		var hurts := watch(crowd.agents_damaged)
		var ends := watch(gun.projectiles_ended)
		var ids: PackedInt64Array = gun.fire([space.chest(0, 0)], [space.at(7, 0)])
		assert_eq(gun.get_ids(), ids)
		run(1.0)
		assert_eq(healths(crowd), [97.0, 97.0, 97.0, 100.0])
		assert_eq([hurts[0][1][0], hurts[0][2], hurts[0][3][0]], [3.0, gun, ids[0]])
		assert_eq([ends.size(), ends[0][0], gun.get_count()], [1, ids, 0])
		assert_near(metres(ends[0][1][0]).x, 11.4, 0.05)
		crowd.free()


func test_a_wall_stops_a_bullet_or_bounces_it() -> void:
	await in_both(_walls)


func _walls() -> void:
	build_wall(10)
	var crowd := stand([[12, 12], [0, 20]])
	for bounces in 2:
		space.gun({bounces = bounces}).fire([space.chest(0, 0)], [space.at(1, 1)])
		run(1.5)
		assert_eq(healths(crowd), [100.0, 100.0 - bounces])


func test_a_weapon_follows_a_change_of_its_update_mode() -> void:
	await in_both(_update_modes)


func _update_modes() -> void:
	var gun := space.gun({speed = 1.0})
	gun.fire([space.chest(0, 0)], [space.at(1, 0)])
	for mode in [1, 0, 1, 0]:
		gun.update_mode = mode
		for reenters in [false, true]:
			if reenters:
				remove_child(gun)
				add_child(gun)
			await physics_frames(1)
			var before: Variant = gun.get_positions()[0]
			await physics_frames(3)
			assert_eq(gun.get_positions()[0] != before, mode == 0)


func test_a_weapon_spares_its_team() -> void:
	await in_both(_teams)


func _teams() -> void:
	var crowds := [stand([[4, 0]], {}, {team = 1}), stand([[20, 0]])]
	for case in [[1, [100.0, 99.0]], [-1, [99.0, 98.0]], [0, [98.0, 98.0]]]:
		space.gun({pierce = 5}, {team = case[0]}).fire([space.chest(0, 0)], [space.at(1, 0)])
		run(1.0)
		assert_eq(healths(crowds[0]) + healths(crowds[1]), case[1])


func test_a_missile_turns_to_each_enemy_that_it_has_not_hit() -> void:
	await in_both(_homing)


func _homing() -> void:
	var crowd := stand([[6, 6], [-4, 9], [-6, -5]])
	var gun := space.gun({speed = 10.0, lifetime = 9.0, homing_range = 20.0, pierce = 2})
	gun.fire([space.chest(0, 0)], [space.at(1, -1)])
	run(9.0)
	assert_eq(healths(crowd), [99.0, 99.0, 99.0])


func test_a_splash_hurts_and_pushes_all_that_no_wall_shields() -> void:
	await in_both(_splash)


func _splash() -> void:
	build_wall(10)
	var crowd := stand([[8, 0], [8, 2], [11.6, 0], [8, 9]])
	var gun := space.gun(
		{splash_radius = 5.0, knock_back = 8.0, effect = effect({damage_per_second = 4.0})}
	)
	gun.fire([space.chest(0, 0)], [space.at(1, 0)])
	run(2.0)
	assert_eq(healths(crowd).map(roundi), [95, 95, 100, 100])
	assert_gt(
		Array(crowd.get_positions()).filter(func(at): return absf(metres(at).y - 3.5) < 1.3).size(),
		0
	)


func test_a_pickup_lies_still_until_a_target_comes_near() -> void:
	await in_both(_pickups)


func _pickups() -> void:
	var player := space.marker(0, 0)
	player.add_to_group("collectors")
	var crowd := stand([[10, 0]])
	var gems := space.gun(
		{damage = 0.0, lifetime = INF, homing_range = 3.0, speed = 12.0},
		{target_group = "collectors"}
	)
	var ids: PackedInt64Array = gems.fire(
		[space.at(10, 0), space.at(30, 0)], [space.at(0, 0), space.at(0, 0)]
	)
	var hits := watch(gems.target_hit)
	run(5.0)
	assert_eq([hits, gems.get_count(), healths(crowd)], [[], 2, [100.0]])
	player.position = space.at(10, 2.5)
	run(1.0)
	assert_eq(hits, [[player, ids.slice(0, 1)]])
	assert_eq(metres(gems.get_positions()[0]), Vector2(30, 0))
	gems.clear()
	assert_eq(gems.get_count(), 0)


func test_an_archer_leads_a_runner_and_is_named_as_the_attacker() -> void:
	await in_both(_archers)


func _archers() -> void:
	var arrow := space.projectile({speed = 15.0, damage = 7.0})
	var archers := stand([[0, 0]], {attack_range = 30.0, projectile = arrow}, {team = 1})
	var runners := stand([[12, -15]], {speed = 4.0, attack_damage = 0.0})
	runners.order_move(runners.get_ids(), space.at(12, 35))
	var hurts := watch(runners.agents_damaged)
	var attacks := watch(archers.agents_attacked)
	run(7.0)
	assert_ge(hurts.size(), 4)
	assert_eq(attacks.size(), hurts.size())
	assert_eq(hurts[0].slice(1), [PackedFloat32Array([7]), archers, archers.get_ids()])


func test_a_target_can_step_out_of_the_way_of_an_arrow() -> void:
	await in_both(_dodging)


func _dodging() -> void:
	var player := space.marker(15, 0)
	var arrow := space.projectile({speed = 10.0})
	var archers := stand([[0, 0]], {attack_range = 20.0, projectile = arrow}, {target = player})
	var attacks := watch(archers.agents_attacked)
	for turn in 8:
		player.position = space.at(15, 0).lerp(space.at(0, 15), turn / 8.0)
		run(0.7)
	assert_eq(attacks, [])
	run(4.0)
	assert_ge(attacks.size(), 2)
	assert_eq(attacks[0][0], player)


func test_a_catapult_lobs_over_a_wall() -> void:
	for gravity in [0.0, 9.8]:
		var yard := Yard.new(self)
		yard.wall(-0.5, 0.5, 4.0)
		var stone = Shapes.with(ProjectileKind.new(), {gravity = gravity, speed = 15.0})
		await yard.start({speed = 0.0, attack_range = 30.0, projectile = stone}, Vector3(10, 0, 0))
		yard.crowd.spawn(Vector3(-10, 0, 0))
		var attacks := watch(yard.crowd.agents_attacked)
		yard.run(8.0)
		assert_eq(attacks.size() >= 3, gravity > 0.0)
		yard.level.free()


func test_a_floor_stops_bullets_and_a_grenade_bounces_and_rests_on_it() -> void:
	var yard := Yard.new(self)
	yard.block(Vector3(-20, 2.8, -12), Vector3(20, 3, 12))
	await yard.start({speed = 0.0, health = 100.0})
	var ids := yard.crowd.spawn_many([Vector3(5, 0, 0), Vector3(5, 3, 0)])
	var in_3d := Crowds.Space.new(self, 1.0)
	var gun := in_3d.gun({pierce = 9}, {}, yard.level)
	gun.fire([Vector3(0, 4, 0), Vector3(5, 8, 0)], [Vector3.RIGHT, Vector3.DOWN])
	Crowds.run(gun, 3.0)
	assert_eq(Array(ids).map(yard.crowd.get_agent_health), [100.0, 98.0])
	var grenades := in_3d.gun(
		{gravity = 9.8, speed = 5.0, bounces = 20, lifetime = 6.0}, {}, yard.level
	)
	grenades.fire([Vector3(0, 5, 5)], [Vector3(1, 1, 0)])
	Crowds.run(grenades, 4.5)
	var rest: Vector3 = grenades.get_positions()[0]
	Crowds.run(grenades, 1.0)
	assert_eq(grenades.get_positions()[0], rest)
	assert_near(rest, Vector3(7, 3, 5), 2.5)
	assert_near(rest.y, 3.0, 0.1)


func test_bad_input_fires_nothing() -> void:
	await in_both(_bad_input)


func _bad_input() -> void:
	var gun := space.gun()
	var good = space.at(1, 0)
	for case in [
		[[good, good * NAN], [good, good], 0, "origin"],
		[[good], [good * NAN], 0, "direction"],
		[[good], [], 0, "directions"],
		[[good], [good], 1, "kind"]
	]:
		assert_eq(gun.fire(case[0], case[1], case[2]).size(), 0)
		assert_error("fire", case[3])
	var many = gun.get_positions()
	many.resize(1_000_001)
	gun.fire(many, many)
	assert_error("fire", "1000000")
	assert_eq(gun.get_count(), 0)
