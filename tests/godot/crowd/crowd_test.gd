extends TestCase

const Crowds := preload("res://tests/godot/crowd/crowds.gd")

var crowd: CrowdMultiMesh


func before_each() -> void:
	crowd = add(Crowds.manual(CrowdMultiMesh.new()))


func test_a_new_node_shows_a_crowd_at_once() -> void:
	for fresh in [add(CrowdMultiMesh.new()), add(CrowdMultiMesh2D.new())]:
		assert_eq(fresh.get_count(), 200)
		assert_eq(fresh.multimesh.visible_instance_count, 200)


func test_ids_and_positions_match_through_sorting_and_deaths() -> void:
	var points := PackedVector3Array()
	for index in 300:
		points.append(Vector3(index * 37 % 300 * 2, 0, index % 7 * 2))
	var ids := crowd.spawn_many(points)
	for index in range(0, 300, 3):
		crowd.despawn(ids[index])
	Crowds.run(crowd, 0.1)
	for index in 300:
		assert_eq(crowd.is_alive(ids[index]), index % 3 != 0)
	var living := crowd.get_ids()
	var positions := crowd.get_positions()
	assert_eq(living.size(), 200)
	for index in living.size():
		assert_eq(positions[index], points[ids.find(living[index])])
	assert_false(crowd.spawn(Vector3.ZERO) in ids, "an id was reused")


func test_agents_chase_round_the_nearest_grids_walls_and_reroute_when_a_door_shuts() -> void:
	var grid = add(NavGrid.new())
	grid.load_text("...#...\n.......\n...#...\n...#...\n...#...\n.......")
	crowd.target = add(Crowds.marker(Vector3(6.5, 0, 0.5)))
	var id := crowd.spawn(Vector3(0.5, 0, 0.5))
	Crowds.run(crowd, 0.3)
	grid.set_solid(Vector2i(3, 1), true)
	var deepest := 0.0
	for tick in 400:
		crowd.step(Crowds.TICK)
		deepest = maxf(deepest, crowd.get_agent_position(id).z)
	assert_gt(deepest, 5.0, "it took the far door")
	assert_near(crowd.get_agent_position(id), crowd.target.position, 1.1)


func test_each_agent_chases_the_nearest_of_a_group() -> void:
	crowd.target_group = &"prey"
	for x in [-10, 10]:
		add(Crowds.marker(Vector3(x, 0, 0))).add_to_group(&"prey")
	var ids := crowd.spawn_many([Vector3(-2, 0, 0), Vector3(2, 0, 0)])
	Crowds.run(crowd, 4.0)
	assert_near(crowd.get_agent_position(ids[0]), Vector3(-9, 0, 0), 0.1)
	assert_near(crowd.get_agent_position(ids[1]), Vector3(9, 0, 0), 0.1)


func test_rays_and_circles_see_a_spawn_and_a_death_at_once() -> void:
	var ids := crowd.spawn_many([Vector3(8, 0, 0), Vector3(4, 0, 0)])
	var hit := crowd.raycast(Vector3(0, 1, 0), Vector3(20, 1, 0))
	assert_eq(hit, {"id": ids[1], "position": Vector3(3.5, 1, 0)})
	assert_eq(crowd.raycast_all(Vector3.ZERO, Vector3(20, 0, 0)).size(), 2)
	assert_eq(crowd.get_nearest(Vector3(100, 0, 0)), ids[0])
	assert_eq(crowd.get_nearest(Vector3(100, 0, 0), 5.0), -1)
	crowd.damage(ids[1], 1.0)
	assert_eq(crowd.raycast(Vector3.ZERO, Vector3(20, 0, 0)).id, ids[0])
	assert_eq(crowd.query_radius(Vector3(6, 0, 0), 1.5), [ids[0]])
	assert_eq(crowd.raycast(Vector3.ZERO, Vector3(0, 0, 20)), {})


func test_deaths_arrive_in_one_signal() -> void:
	crowd.health = 3.0
	var deaths := watch(crowd.agents_died)
	var ids := crowd.spawn_many([Vector3(1, 0, 0), Vector3(3, 0, 0), Vector3(30, 0, 0)])
	crowd.damage_radius(Vector3.ZERO, 5.0, 2.0)
	assert_eq(crowd.get_agent_health(ids[0]), 1.0)
	assert_eq(crowd.damage_radius(Vector3.ZERO, 5.0, 2.0).size(), 2)
	assert_eq(crowd.get_count(), 1)
	Crowds.run(crowd, 0.1)
	assert_eq(deaths.size(), 1)
	assert_eq(deaths[0][1][deaths[0][0].find(ids[1])], Vector3(3, 0, 0))
	assert_eq(crowd.multimesh.visible_instance_count, 3, "corpses are drawn")
	Crowds.run(crowd, 2.0)
	assert_eq(crowd.multimesh.visible_instance_count, 1, "and then gone")


func test_an_agent_in_reach_strikes_once_an_interval() -> void:
	crowd.target = add(Crowds.marker(Vector3.ZERO))
	crowd.speed = 0.0
	crowd.attack_interval = 0.5
	var near := crowd.spawn(Vector3(1.2, 0, 0))
	crowd.spawn(Vector3(-3, 0, 0))
	var attacks := watch(crowd.agents_attacked)
	Crowds.run(crowd, 3.0)
	assert_near(attacks.size(), 6, 1)
	assert_eq(attacks[0][0], crowd.target)
	assert_true(attacks.all(func(attack): return Array(attack[1]) == [near]))


func test_an_obstacle_pushes_with_its_own_radius() -> void:
	var vehicle = add(NavigationObstacle3D.new())
	vehicle.radius = 3.0
	vehicle.add_to_group(&"vehicles")
	crowd.obstacle_group = &"vehicles"
	var id := crowd.spawn(Vector3(1, 0, 0))
	Crowds.run(crowd, 1.0)
	assert_near(crowd.get_agent_position(id).x, 3.5, 0.1)


func test_crowds_on_one_grid_keep_apart() -> void:
	add(NavGrid.new()).region = Rect2i(-20, -20, 40, 40)
	var other = add(Crowds.manual(CrowdMultiMesh.new()))
	var target := add(Crowds.marker(Vector3.ZERO))
	for each in [crowd, other]:
		each.target = target
		each.spawn_in_area(60, AABB(Vector3(-10, 0, -10), Vector3(20, 0, 20)))
	for tick in 600:
		crowd.step(Crowds.TICK)
		other.step(Crowds.TICK)
	for position in crowd.get_positions():
		assert_eq(other.query_radius(position, 0.42).size(), 0)


func test_spawning_in_an_area_avoids_walls_and_the_target() -> void:
	var grid = add(NavGrid.new())
	grid.load_text("..##........\n".repeat(12))
	crowd.target = add(Crowds.marker(Vector3(9, 0, 6)))
	assert_eq(crowd.spawn_in_area(40, AABB(Vector3.ZERO, Vector3(50, 0, 50)), 4.0).size(), 40)
	for position in crowd.get_positions():
		assert_false(grid.is_solid(grid.world_to_cell_3d(position)))
		assert_ge(position.distance_to(crowd.target.position), 4.0)


func test_bad_input_logs_one_error_and_changes_nothing() -> void:
	crowd.radius = 0.0
	assert_error("CrowdMultiMesh.radius", "0")
	assert_eq(crowd.radius, 0.5)
	assert_eq(crowd.spawn(Vector3(NAN, 0, 0)), -1)
	assert_error("CrowdMultiMesh.spawn", "NaN")
	assert_eq(crowd.spawn_many([Vector3.ZERO, Vector3(0, 0, INF)]), [])
	assert_error("CrowdMultiMesh.spawn_many", "inf")
	crowd.spawn_in_area(4_000_001, AABB(Vector3.ZERO, Vector3.ONE))
	assert_error("CrowdMultiMesh.spawn_in_area", "4000001")
	crowd.step(-1.0)
	assert_error("CrowdMultiMesh.step", "-1")
	crowd.damage(12345, 1.0)
	assert_eq(crowd.get_count(), 0)


func test_the_2d_crowd_chases_and_is_shot() -> void:
	var flat = add(Crowds.manual(CrowdMultiMesh2D.new()))
	flat.target = add(Crowds.marker(Vector2(100, 0)))
	var id: int = flat.spawn(Vector2.ZERO)
	Crowds.run(flat, 3.0)
	assert_near(flat.get_agent_position(id), Vector2(84, 0), 1.0)
	assert_eq(flat.raycast(Vector2(84, -50), Vector2(84, 50)).id, id)
	flat.knock_back(id, Vector2(0, 500))
	Crowds.run(flat, 0.3)
	assert_gt(flat.get_agent_position(id).y, 50.0)
