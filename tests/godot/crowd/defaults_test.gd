extends TestCase
## What a game gets when it sets nothing but what it must.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Rigs := preload("res://tests/harness/rigs.gd")
const Shapes := preload("res://tests/harness/shapes.gd")

var _space: Crowds.Space = Crowds.spaces(self)[0]


func test_height_counts_on_open_ground() -> void:
	var player: Node3D = _space.marker(0, 0)
	var horde = _space.crowd({target = player})
	var id: int = horde.spawn(Vector3(3, 0, 0))
	assert_eq(horde.raycast(Vector3(0, 1, 0), Vector3(6, 20, 0)), {}, "a shot at the sky")
	assert_eq(horde.raycast(Vector3.ZERO, Vector3(6, 0, 0)).id, id, "a shot along the ground")
	var bites := watch(horde.agents_attacked)
	player.position.y = 9.6
	Crowds.run(horde, 4.0)
	assert_eq(bites, [])
	player.position.y = 0.0
	Crowds.run(horde, 2.0)
	assert_ne(bites, [])


func test_a_horde_comes_up_to_a_player_on_a_car_and_bites_at_its_edge() -> void:
	var level: Node3D = add(Node3D.new())
	level.add_child(_block(Vector3(0, -0.5, 0), Vector3(40, 1, 40)))
	level.add_child(_block(Vector3(0, 0.5, 0), Vector3(6, 1, 5)))
	add(Shapes.with(NavGrid.new(), {colliders = level, cell_size = 0.5}))
	var player: Node3D = _space.marker(0, 0)
	player.position.y = 1.0
	var horde = _space.crowd({target = player})
	var bites := watch(horde.agents_attacked)
	horde.spawn_in_area(12, AABB(Vector3(14, 0, -5), Vector3(4, 0, 10)))
	Crowds.run(horde, 12.0)
	assert_eq(horde.query_radius(Vector3.ZERO, 7.0).size(), 12)
	assert_eq(bites, [])
	player.position.x = 2.9
	Crowds.run(horde, 6.0)
	assert_ne(bites, [])


func test_a_wall_shields_from_a_blast_unless_the_script_says_otherwise() -> void:
	for space in Crowds.spaces(self):
		var grid: NavGrid = space.grid(12, 12)
		for y in 12:
			grid.set_solid(Vector2i(6, y))
		var crowd = space.crowd({grid = grid, health = 10.0})
		var open: int = crowd.spawn(space.at(2, 6))
		var hidden: int = crowd.spawn(space.at(8, 6))
		var center = space.at(5, 6)
		assert_eq(crowd.damage_radius(center, 5 * space.unit, 1.0), [open])
		assert_has(crowd.damage_radius(center, 5 * space.unit, 1.0, true), hidden)
		crowd.knock_back_radius(center, 5 * space.unit, 5 * space.unit)
		Crowds.run(crowd, 1.0)
		assert_eq(crowd.get_agent_position(hidden), space.at(8, 6))
		crowd.knock_back_radius(center, 5 * space.unit, 5 * space.unit, true)
		Crowds.run(crowd, 1.0)
		assert_gt(crowd.get_agent_position(hidden).x, 8.3 * space.unit)


func test_an_agent_is_as_tall_as_its_model() -> void:
	var box := BoxMesh.new()
	box.size = Vector3(0.4, 6.0, 0.4)
	var rigged = _space.crowd(
		{kinds = [_space.kind({radius = 0.3, scene = Rigs.pack(Rigs.skinned())})]}
	)
	var plain = _space.crowd({mesh = box})
	for case in [[rigged, 0.0, 1.8], [plain, 20.0, 3.0]]:
		var feet := Vector3(case[1], 0, 0)
		case[0].spawn(feet)
		assert_near(case[0].raycast(feet + Vector3.UP * 9, feet).position.y, case[2], 0.06)
	rigged.kinds[0].height = 1.0
	assert_near(rigged.raycast(Vector3.UP * 9, Vector3.ZERO).position.y, 1.0, 0.01)


func test_variation_closes_no_gap_and_a_wall_radius_opens_one() -> void:
	for space in Crowds.spaces(self):
		for kind in [{radius = 0.48, radius_variation = 0.3}, {radius = 0.9, wall_radius = 0.4}]:
			var grid: NavGrid = space.grid(30, 12)
			for y in 12:
				grid.set_solid(Vector2i(10, y), y != 5)
			var crowd = space.crowd({grid = grid, kinds = [space.kind(kind)]})
			crowd.target = space.marker(26, 6)
			crowd.spawn_in_area(12, space.area(0, 0, 8, 12))
			Crowds.run(crowd, 40.0)
			assert_eq(crowd.query_radius(space.at(26, 6), 12 * space.unit).size(), 12, str(kind))


func test_crowds_with_no_grid_keep_apart_and_fight() -> void:
	for space in Crowds.spaces(self):
		var crowds := [0, 0, 1].map(func(team): return space.crowd({team = team, update_mode = 0}))
		var friends := [crowds[0].spawn(space.at(0, 0)), crowds[1].spawn(space.at(0.1, 0))]
		await physics_frames(60)
		var places := [0, 1].map(func(at): return crowds[at].get_agent_position(friends[at]))
		assert_gt(places[0].distance_to(places[1]), 0.95 * space.unit)
		var attacks := watch(crowds[2].agents_attacked)
		crowds[2].health = 100.0
		crowds[2].spawn(space.at(12, 0))
		assert_true(await wait_until(func(): return attacks))


func test_a_sleeping_archer_shoots_an_enemy_however_that_appears() -> void:
	for space in Crowds.spaces(self):
		for way in ["moved", "enabled", "added", "turned"]:
			var root: Node = add(Node.new())
			space.grid(200, 40, root)
			var archers = space.crowd({attack_range = 15.0, update_mode = 0}, root)
			var others = space.crowd({team = int(way != "turned"), update_mode = 0}, root)
			archers.order_hold([archers.spawn(space.at(30, 20))])
			var id: int = others.spawn(space.at(44 if way == "turned" else 170, 20))
			others.order_hold([id])
			await physics_frames(200)
			assert_eq(Performance.get_custom_monitor("Shamble/Crowd agents asleep"), 2, way)
			if way == "enabled":
				others.process_mode = PROCESS_MODE_DISABLED
			elif way == "added":
				root.remove_child(others)
			if way != "turned":
				others.set_agent_position(id, space.at(44, 20))
				await physics_frames(10)
			others.process_mode = PROCESS_MODE_INHERIT
			others.team = 1
			if way == "added":
				root.add_child(others)
			assert_true(await wait_until(func(): return not others.is_alive(id), 120), way)
			root.free()


func test_a_player_who_leans_on_the_horde_pushes_nobody() -> void:
	for space in Crowds.spaces(self):
		var player = space.marker(0, 0)
		var horde = space.crowd({target = player})
		var id: int = horde.spawn(space.at(3, 0))
		horde.order_hold([id])
		for tick in 180:
			player.position += horde.slide_motion(
				player.position, 0.3 * space.unit, space.at(0.1, 0)
			)
			horde.step(Crowds.TICK)
		assert_near(horde.get_agent_position(id), space.at(3, 0), 0.05 * space.unit)


func test_a_wave_spawns_on_an_island_only_if_there_is_no_other_ground() -> void:
	for space in Crowds.spaces(self):
		var grid: NavGrid = space.grid(40, 20)
		for y in 20:
			grid.set_solid(Vector2i(25, y))
		var horde = space.crowd({grid = grid, target = space.marker(2, 2)})
		horde.spawn_in_area(100, space.area(0, 0, 40, 20))
		assert_true(Array(horde.get_positions()).all(func(at): return at.x < 25 * space.unit))
		assert_eq(horde.spawn_in_area(10, space.area(27, 0, 13, 20)).size(), 10)


func test_a_level_that_is_not_built_yet_is_not_saved() -> void:
	var level := CSGBox3D.new()
	level.use_collision = true
	level.size = Vector3(20, 1, 20)
	level.position.y = -0.5
	var grid: NavGrid = add(Shapes.with(NavGrid.new(), {colliders = add(level)}))
	var horde = _space.crowd()
	for node in [grid, horde]:
		assert_eq(node.save_state(), [])
		assert_error(node.get_class() + ".save_state")
	await process_frames(2)
	var copy: NavGrid = auto_free(NavGrid.new())
	assert_eq(copy.load_state(grid.save_state()), OK)
	assert_eq(copy.to_text(), grid.to_text())
	assert_ge(copy.region.size.x, 20)


func _block(at: Vector3, size: Vector3) -> StaticBody3D:
	var body := StaticBody3D.new()
	var collider := CollisionShape3D.new()
	collider.shape = Shapes.with(BoxShape3D.new(), {size = size})
	body.add_child(collider)
	body.position = at
	return body
