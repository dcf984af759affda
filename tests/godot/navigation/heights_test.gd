extends "stage.gd"
## Tests navigators and crowds on ground that is not level.

const Crowds = preload("../crowd/crowds.gd")
const Shapes = preload("res://tests/harness/shapes.gd")
const Kits = preload("../generators/kits.gd")


## Returns the height of a ridge that is 3 m high along x = 15.
func ridge(x: float, _z := 0.0) -> float:
	return 1.5 + 1.5 * cos(clampf((x - 15) / 10, -1, 1) * PI)


func before_each():
	var hill: Node3D = add(Shapes.terrain(30, ridge))
	grid = add(Shapes.with(NavGrid.new(), {colliders = hill}))


func make_crowd(settings := {}) -> CrowdMultiMesh:
	return Crowds.spaces(self)[0].crowd(settings.merged({radius = 0.5, radius_variation = 0.0}))


func test_navigators_walk_smoothly_over_a_hill_and_keep_their_lift():
	for mover in both_at(2, 5, body_at(28, 5)):
		var body: Node3D = mover.get_parent()
		body.position.y += 1.0
		mover.update_mode = MazeNavigator.UPDATE_MANUAL
		var worst := 0.0
		for tick in 900:
			mover.step(1.0 / 60)
			worst = maxf(worst, absf(body.position.y - 1.0 - ridge(body.position.x)))
		assert_gt(body.position.x, 26.0)
		assert_lt(worst, 0.05)


func test_a_crowd_stands_and_is_drawn_on_the_ground():
	var crowd := make_crowd({target = body_at(15, 15), position = Vector3(0, 7, 0)})
	var deaths := watch(crowd.agents_died)
	var ids := crowd.spawn_in_area(60, AABB(Vector3(1, 0, 1), Vector3(5, 0, 25)))
	for second in 6:
		Crowds.run(crowd, 1.0)
		for at in crowd.get_positions():
			assert_near(at.y, ridge(at.x), 0.05)
	await process_frames(2)
	var drawn: Vector3 = Crowds.drawn_at(crowd, 0)
	assert_near(drawn.y, ridge(drawn.x), 0.05)
	var last := crowd.get_agent_position(ids[0])
	crowd.damage(ids[0], 1e6)
	Crowds.run(crowd, 0.1)
	assert_gt(last.y, 2.0)
	assert_near(deaths[0][1][0], last, 0.01)


func test_rays_and_blasts_work_in_space():
	var crowd := make_crowd()
	var id := crowd.spawn(Vector3(28, 0, 5))
	var hit := crowd.raycast(Vector3(28, 9, 5), Vector3(28, -1, 5))
	assert_eq(hit.id, id)
	assert_near(hit.position, Vector3(28, 1.8, 5), 0.01)
	var hits := func(from: Vector3, height: float):
		return crowd.raycast(from, Vector3(28, height, 5)).get("id", -1) == id
	assert_false(hits.call(Vector3(26, 1, 5), 4.0), "aimed at the sky")
	assert_false(hits.call(Vector3(2, 1, 5), 1.0), "behind the hill")
	grid.set_solid(Vector2i(26, 5), true)
	grid.set_height(Vector2i(26, 5), 1.0)
	assert_eq(
		[hits.call(Vector3(25, 1.5, 5), 1.5), hits.call(Vector3(25, 0.5, 5), 0.5)], [true, false]
	)
	assert_eq(crowd.query_radius(Vector3(28, 5, 5), 2.0), [])
	crowd.use_height = false
	assert_eq(crowd.query_radius(Vector3(28, 5, 5), 2.0), [id])


func test_a_target_on_a_roof_is_not_bitten():
	var player := body_at(2, 2)
	var crowd := make_crowd({target = player})
	var bites := watch(crowd.agents_attacked)
	crowd.spawn(Vector3(4, 0, 4))
	player.position.y = 4.0
	Crowds.run(crowd, 3.0)
	assert_eq(bites, [])
	player.position.y = 1.0
	Crowds.run(crowd, 3.0)
	assert_gt(bites.size(), 0)


func test_a_crowd_stands_on_the_upper_floor_of_a_grid_map():
	var map: GridMap = add(Kits.grid_map())
	map.set_cell_item(Vector3i(0, 3, 0), 0)
	grid = add(Shapes.with(NavGrid.new(), {map = map, floor_level = 3}))
	var crowd := make_crowd({grid = grid})
	var id := crowd.spawn(Vector3(1, 0, 1))
	Crowds.run(crowd, 0.1)
	assert_near(crowd.get_agent_position(id).y, grid.cell_to_world_3d(Vector2i.ZERO).y)
	assert_gt(crowd.get_agent_position(id).y, 5.0)
