extends "game_case.gd"

const TIME_LIMIT = 300
const BASTION = Vector3(16.0, 3.0, 17.0)


func before_each():
	await start(SIEGE)


func test_by_day_they_roam_and_come_to_gunfire():
	level.garrison.clear()
	var roamers: PackedVector3Array = level.horde.get_positions()
	await physics_frames(5 * SECOND)
	assert_true(level.horde.get_positions() != roamers)
	assert_lt(_count_at_the_gates(), 5)
	await click_at(level.player.position + Vector3.LEFT * 5.0)
	assert_true(await wait_until(func(): return _count_at_the_gates() > 40, 20 * SECOND))


func test_a_barricade_is_built_where_the_mouse_points_and_costs_timber():
	var place := Vector3(2.5, 0.0, -3.5)
	await press_at(KEY_E, place)
	assert_true(level.grid.is_solid(level.grid.world_to_cell_3d(place)))
	assert_eq(floorf(level.defences.timber), Defences.MOST_TIMBER - 1.0)
	var causes := watch(level.defences.refused)
	for refused in [place, Vector3(0.0, 0.0, 15.5), Vector3(40.0, 0.0, 3.0)]:
		await press_at(KEY_E, refused)
	assert_eq(causes.size(), 3)
	assert_eq(causes[-1], ["That is too far away."])
	assert_eq(level.defences.get_child_count(), 3)
	assert_eq(floorf(level.defences.timber), Defences.MOST_TIMBER - 1.0)


func test_the_horde_breaks_a_gate_and_a_barricade_and_a_key_mends_the_gate():
	level.garrison.clear()
	level.player.hurt.connect(level.player.heal.bind(Player.MAX_HEALTH))
	level.place_player(Vector3(0.5, 0.0, 4.5))
	for side in [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]:
		await press_at(KEY_E, level.player.position + side * 3.0)
	assert_eq(level.defences.get_child_count(), 6)
	var gate: Barrier = level.defences.gates[0]
	var falls := watch(level.defences.fell)
	level.horde.set_night(true)
	level.horde.spawn_in_area(400, AABB(Vector3(-10, 0, 20), Vector3(20, 0, 20)))
	assert_true(await wait_until(func(): return [gate] in falls, 40 * SECOND))
	assert_false(gate.get_cells(level.grid).any(level.grid.is_solid))
	assert_true(await wait_until(func(): return level.defences.get_child_count() < 6, 40 * SECOND))
	await press_at(KEY_E, gate.position)
	assert_true(gate.get_cells(level.grid).all(level.grid.is_solid))


func test_a_squad_is_sent_up_on_the_wall_and_fights_from_there():
	level.horde.clear()
	var post := Vector3(6.5, 3.0, 14.5)
	await press_at(KEY_2, post)
	await physics_frames(12 * SECOND)
	for id in level.garrison.squads[1]:
		assert_lt(level.garrison.get_agent_position(id).distance_to(post), 4.5)
	assert_lt(level.garrison.get_agent_position(level.garrison.squads[0][0]).y, 0.1)
	level.horde.spawn_in_area(10, AABB(Vector3(2, 0, 23), Vector3(6, 0, 3)))
	assert_true(await wait_until(func(): return level.get_kill_count() == 10, 15 * SECOND))


func test_the_player_climbs_the_ramp_and_shoots_heads_from_the_wall():
	level.horde.clear()
	level.garrison.clear()
	for corner in [Vector3(11, 0, 3), Vector3(11, 3, 14.5), BASTION + Vector3.LEFT]:
		await _walk_to(corner)
	assert_near(level.player.position.y, 3.0, 0.1)
	var brute := _stand_brute(level.player.position + Vector3(0.0, 0.0, 9.0))
	await click_at(level.horde.get_agent_position(brute), MOUSE_BUTTON_LEFT, 2.5)
	await physics_frames(SECOND / 2)
	assert_eq(level.headshots, 1)
	assert_eq(
		level.horde.get_agent_health(brute), level.horde.kinds[2].health - Combat.HEADSHOT_GAIN
	)


func test_a_shot_from_the_ground_hits_the_body():
	level.garrison.clear()
	var brute := _stand_brute(level.player.position + Vector3(-6.0, 0.0, 0.0))
	await click_at(level.horde.get_agent_position(brute), MOUSE_BUTTON_LEFT, 0.5)
	await physics_frames(SECOND / 2)
	assert_eq(level.headshots, 0)
	assert_eq(level.horde.get_agent_health(brute), level.horde.kinds[2].health - 1.0)


func test_walkers_that_die_nearby_fall_as_ragdolls_and_keep_their_limbs():
	level.garrison.clear()
	var ids := []
	for index in 12:
		ids.append(
			level.horde.spawn(level.player.position + Vector3(-5, 0, index / 2.0), index % 2)
		)
	await physics_frames(SECOND / 2)
	ids.map(level.horde.damage.bind(100.0))
	var widest := 0.0
	for tick in 2 * SECOND:
		await physics_frames()
		for bones in level.get_node("Ragdolls").find_children("Ragdoll", "", true, false):
			var hips: Vector3 = bones.get_child(0).global_position
			for bone in bones.get_children():
				widest = maxf(widest, bone.global_position.distance_to(hips))
	assert_lt(widest, 1.3)
	assert_eq(level.get_node("Ragdolls").get_child_count(), Ragdolls.MAX_COUNT)
	for head in level.get_node("Ragdolls").find_children("Skull", "", true, false):
		assert_near(head.global_position.y, 0.3, 0.4)
	await physics_frames(3 * SECOND)
	assert_eq(level.get_node("Ragdolls").get_child_count(), 0)


func test_the_boss_charges_the_player_and_returns_to_the_crowd():
	level.garrison.clear()
	level.horde.clear()
	await physics_frames(int(BossCharge.INTERVAL * SECOND))
	level.horde.boss = level.horde.spawn(Vector3(-8.0, 0.0, 3.0), SiegeHorde.Kind.BOSS)
	await wait_until(level.boss_charge.is_charging, SECOND)
	assert_true(level.boss_charge.is_charging())
	await wait_until(func(): return not level.boss_charge.is_charging(), 4 * SECOND)
	assert_eq(level.player.health, Player.MAX_HEALTH - BossCharge.DAMAGE)
	assert_gt(level.horde.get_agent_position(level.horde.boss).x, 3.0)


func test_standing_still_loses():
	await tap_key(KEY_N)
	await wait_for_the_end(Siege.NIGHT_SECONDS)
	assert_eq(await wait_for_screen(), "CAUGHT")


func test_the_bot_holds_out_against_every_kind_until_dawn():
	await tap_key(KEY_N)
	await tap_key(KEY_B)
	var wounds := watch(level.player.hurt)
	await wait_until(func(): return level.horde.get_count() > 20_000, 90 * SECOND)
	assert_gt(level.horde.get_count(), 20_000)
	var kinds: Array = Array(level.horde.get_ids()).map(level.horde.get_agent_kind)
	assert_true([0, 1, 2].all(kinds.has))
	assert_lt(level.horde.get_boss_health(), 1.0)
	assert_ne(level.horde.boss, -1)
	await wait_for_the_end(Siege.NIGHT_SECONDS)
	assert_eq(await wait_for_screen(), "DAWN")
	assert_gt(wounds.size(), 0)


func _walk_to(place: Vector3) -> void:
	for tick in 5 * SECOND:
		var way := (place - level.player.position).slide(Vector3.UP)
		steer(way.normalized() if way.length() > 0.5 else Vector3.ZERO)
		await physics_frames()


func _stand_brute(place: Vector3) -> int:
	var id: int = level.horde.spawn(place, SiegeHorde.Kind.BRUTE)
	level.horde.set_agents_speed_scale([id], 0.0)
	return id


func _count_at_the_gates() -> int:
	var near := func(gate): return level.horde.query_radius(gate.position, 6.0).size()
	return near.call(level.defences.gates[0]) + near.call(level.defences.gates[1])
