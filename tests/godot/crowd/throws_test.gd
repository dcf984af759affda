extends TestCase
## Blasts throw agents and corpses, and whatever is in the air comes down on a floor or dies.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Shapes := preload("res://tests/harness/shapes.gd")
const Yard := preload("res://tests/godot/crowd/yard.gd")


func test_a_sleeping_agent_leaves_the_ground_in_the_next_step() -> void:
	var yard := Yard.new(self)
	await yard.start({radius = 0.5})
	var id := yard.crowd.spawn(Vector3.ZERO)
	yard.run(5.0)
	yard.crowd.knock_back(id, Vector3(3, 6, 0))
	yard.run(1.0 / 60.0)
	assert_near(yard.crowd.get_agent_position(id), Vector3(0.05, 0.1, 0), 0.02)


func test_an_upward_knockback_follows_a_parabola_and_reports_the_landing() -> void:
	var crowd = Crowds.spaces(self)[0].crowd()
	var id: int = crowd.spawn(Vector3.ZERO)
	var landings := watch(crowd.agents_landed)
	crowd.knock_back(id, Vector3(4, 9.8, 0))
	for tick in range(1, 119):
		crowd.step(Crowds.TICK)
		var seconds := tick * Crowds.TICK
		var feet: Vector3 = crowd.get_agent_position(id)
		assert_near(feet.y, 9.8 * seconds - 4.9 * seconds * seconds, 0.01)
		assert_near(Crowds.drawn_at(crowd, 0), feet, 0.001)
		assert_eq(crowd.get_agent_state(id), CrowdMultiMesh.STATE_FALLING)
		var middle := feet + Vector3.UP
		assert_eq(crowd.raycast(middle + Vector3.BACK * 5, middle).get("id"), id)
		assert_eq(crowd.query_radius(Vector3(feet.x, 0, 0), 0.5).is_empty(), feet.y > 1.0)
	Crowds.run(crowd, 1.0)
	assert_eq(crowd.get_agent_position(id).y, 0.0)
	assert_eq(landings.size(), 1)
	assert_near(landings[0][1][0], 9.8, 0.2)


func test_a_blast_throws_agents_and_corpses_off_a_terrace() -> void:
	for is_dead in [false, true]:
		var yard := Yard.new(self)
		yard.wall(-10, 0, 3.0)
		await yard.start({radius = 0.5, corpse_time = 10.0})
		var id := yard.crowd.spawn(Vector3(-1.5, 3, 0))
		yard.crowd.damage(id, float(is_dead))
		yard.crowd.knock_back_radius(Vector3(-3, 3, 0), 4.0, 30.0)
		var top := [0.0]
		yard.run(4.0, func(): top[0] = maxf(top[0], Crowds.drawn_at(yard.crowd, 0).y))
		assert_gt(top[0], 4.0)
		assert_gt(Crowds.drawn_at(yard.crowd, 0).x, 1.0)
		assert_near(Crowds.drawn_at(yard.crowd, 0).y, 0.0, 0.4)
		yard.level.free()


func test_an_agent_that_falls_out_of_the_level_dies_and_is_reported() -> void:
	var yard := Yard.new(self)
	await yard.start({radius = 0.5, health = 100.0})
	var id := yard.crowd.spawn(Vector3(28, 0, 0))
	var deaths := watch(yard.crowd.agents_died)
	yard.crowd.knock_back(id, Vector3(20, 6, 0))
	yard.run(5.0)
	assert_eq(deaths.map(func(death): return death[0]), [PackedInt64Array([id])])
	assert_lt(deaths[0][1][0].y, -5.0)


func test_agents_fall_when_their_floor_or_their_ledge_is_removed() -> void:
	var yard := Yard.new(self)
	var bridge := yard.block(Vector3(-25, 3.8, -6), Vector3(-12, 4, 6))
	var cliff := yard.wall(0, 2, 5.0)
	await yard.start({climb_height = 6.0, health = 5.0}, Vector3(20, 0, 0))
	yard.crowd.order_hold(yard.spawn_rows(24, Vector3(-15, 4, 0)))
	yard.spawn_rows(24, Vector3(-2, 0, 0))
	yard.run(2.5)
	assert_gt(yard.count_in_state(CrowdMultiMesh.STATE_CLIMBING), 5)
	yard.remove(bridge)
	yard.remove(cliff)
	yard.run(0.3)
	assert_gt(yard.count_in_state(CrowdMultiMesh.STATE_FALLING), 29)
	assert_gt(yard.highest(), 3.0)
	yard.run(2.0)
	assert_eq([yard.crowd.get_count(), yard.count_off_floor()], [48, 0])


func test_random_blasts_leave_nobody_in_a_block_or_in_the_air_and_saves_are_exact() -> void:
	for level_seed in maxi(OS.get_environment("SHAMBLE_SEEDS").to_int(), 4):
		var dice := RandomNumberGenerator.new()
		dice.seed = level_seed
		var yard := Yard.new(self)
		for index in 10:
			var low := Vector3(dice.randf_range(-20, 16), 0, dice.randf_range(-12, 6))
			var size := Vector3(dice.randf_range(0.2, 5), dice.randf_range(0.6, 4), 6)
			yard.block(
				low + Vector3.UP * 2.5 * float(index < 2),
				low + size + Vector3.UP * 2.5 * float(index < 2)
			)
		yard.wall(21, 22, 3.0)
		yard.link(Vector3(20.5, 0, 8), Vector3(22.5, 0, 8))
		await yard.start({climb_height = 2.0, drop_height = 5.0}, Vector3(26, 0, 0))
		for kind in [{pile_height = 4.0}, {fly_height = 2.0}, {}]:
			yard.crowd.kinds = yard.crowd.kinds + [Shapes.with(CrowdKind.new(), kind)]
		for kind in 4:
			yard.crowd.spawn_in_area(30, AABB(Vector3(-28, 0, -11), Vector3(48, 0.1, 22)), 0, kind)
		var world := yard.crowd.get_crowd_world()
		for turn in 6:
			var saved := world.save_state()
			var state := dice.state
			_throw_some(yard, dice)
			var checksum := world.get_checksum()
			assert_eq(world.load_state(saved), OK)
			dice.state = state
			_throw_some(yard, dice)
			assert_eq(world.get_checksum(), checksum, "seed %d, turn %d" % [level_seed, turn])
		yard.crowd.target = null
		yard.crowd.kinds[2].fly_height = 0.0
		yard.run(6.0)
		assert_eq(yard.count_off_floor(), 0, "seed %d" % level_seed)
		assert_gt(yard.crowd.get_count(), 60)
		yard.level.free()


func _throw_some(yard: Yard, dice: RandomNumberGenerator) -> void:
	for blast in 3:
		var center := yard.crowd.get_positions()[dice.randi_range(0, 50)] + Vector3.LEFT
		yard.crowd.knock_back_radius(center, 4.0, dice.randf_range(5.0, 20.0))
		yard.crowd.damage_radius(center, 0.8, 1.0)
		yard.run(0.6)
