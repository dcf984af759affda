extends "weapons_case.gd"


func test_an_aura_hits_each_agent_at_its_interval_and_reports_who_comes_and_goes() -> void:
	await in_both(_aura)


func _aura() -> void:
	var crowd := stand([[2, 0], [9, 0]])
	var near: int = crowd.get_nearest(space.at(0, 0))
	var aura := space.zone(3.0, {damage = 10.0})
	var entries := watch(aura.agents_entered)
	var exits := watch(aura.agents_exited)
	var hurts := watch(crowd.agents_damaged)
	run(1.2)
	assert_eq(healths(crowd), [70.0, 100.0])
	assert_eq(
		hurts[0], [PackedInt64Array([near]), PackedFloat32Array([10]), aura, PackedInt64Array([-1])]
	)
	assert_eq([entries, exits], [[[crowd, PackedInt64Array([near])]], []])
	assert_eq(aura.get_overlapping_agents(crowd), PackedInt64Array([near]))
	aura.process_mode = PROCESS_MODE_DISABLED
	run(1.0)
	assert_eq([healths(crowd), exits], [[70.0, 100.0], entries])


func test_a_fast_blade_misses_nobody_unless_it_is_teleported() -> void:
	await in_both(_blade)


func _blade() -> void:
	var points := range(24).map(func(index): return Vector2.from_angle(TAU * index / 24) * 8)
	var crowd := stand(points + [Vector2.ZERO])
	var pivot := space.marker(0, 0)
	var blade := space.zone(0.2, {damage = 1.0, hit_interval = INF}, pivot)
	blade.position = space.chest(8, 0)
	var turn := func(): pivot.rotation += Vector3.UP * 1.5 if pivot is Node3D else 1.5
	run(0.2, turn)
	assert_eq(healths(crowd), points.map(func(_point): return 99.0) + [100.0])
	blade.position = space.chest(-8, 0)
	blade.reset_motion()
	run(0.1)
	assert_eq(healths(crowd)[-1], 100.0)


func test_a_black_hole_gathers_agents_without_overlap() -> void:
	await in_both(_black_hole)


func _black_hole() -> void:
	var crowd := stand([])
	crowd.spawn_in_area(200, space.area(-14, -14, 28, 28))
	space.zone(22.0, {pull = 8.0})
	run(5.0)
	var points := Array(crowd.get_positions()).map(metres)
	assert_lt(points.map(func(point): return point.length()).max(), 10.0)
	var nearest := INF
	for index in points.size():
		for other in index:
			nearest = minf(nearest, points[index].distance_to(points[other]))
	assert_gt(nearest, 0.8)


func test_a_car_clears_its_way_through_a_crowd() -> void:
	await in_both(_car)


func _car() -> void:
	for speed in [3.0, 25.0]:
		var crowd := stand([])
		crowd.spawn_in_area(150, space.area(-10, -8, 20, 16))
		var car := space.zone(Vector2(4, 2), {solid = true})
		car.position = space.chest(-15, 0)
		var most := [0]
		var drive := func():
			var inside := Rect2(metres(car.position) - Vector2(1.6, 0.6), Vector2(3.2, 1.2))
			most[0] = maxi(
				most[0], Array(crowd.get_positions()).map(metres).filter(inside.has_point).size()
			)
			car.position += space.at(speed * Crowds.TICK, 0)
		run(30.0 / speed, drive)
		assert_eq(most[0], 0, "at %s m/s" % speed)
		crowd.free()
		car.free()


func test_a_horde_presses_on_a_crate() -> void:
	await in_both(_crate)


func _crate() -> void:
	var crowd := stand([], {speed = 3.0}, {target = space.marker(30, 0)})
	crowd.spawn_in_area(60, space.area(-14, -3, 10, 6))
	var crate := space.zone(Vector2(3, 6), {solid = true})
	run(1.0 / 60.0)
	assert_eq(crate.get_push().length(), 0.0)
	run(5.0, func(): crate.position += crate.get_push() / 20.0 * Crowds.TICK)
	assert_gt(metres(crate.position).x, 1.0)
	assert_lt(absf(metres(crate.position).y), metres(crate.position).x)


func test_an_area_upstairs_leaves_the_ground_floor_alone() -> void:
	space = Crowds.spaces(self)[0]
	var crowd := stand([[0, 0]])
	var fire := space.zone(Vector2(4, 4), {damage = 1.0})
	fire.position.y = 4.0
	Crowds.run(fire, 1.0)
	assert_eq(healths(crowd), [100.0])


func test_bad_input_changes_nothing() -> void:
	await in_both(_bad_input)


func _bad_input() -> void:
	var area := space.zone(1.0)
	var shape = area.shape
	area.shape = CylinderShape3D.new() if area is Node3D else SegmentShape2D.new()
	assert_error("shape", "is not")
	area.pull = NAN
	assert_error("pull")
	assert_eq(area.get_overlapping_agents(self).size(), 0)
	assert_error("crowd")
	assert_eq([area.shape, area.pull], [shape, 0.0])
