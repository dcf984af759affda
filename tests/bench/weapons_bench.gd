extends "res://tests/bench/crowd_scenes.gd"
## Compares the weapon nodes with what a game would write without them, and with a crowd's step.

const Peers := preload("bullet_peers.gd")
const Shapes := preload("res://tests/harness/shapes.gd")
const BULLETS := 5000
## The speed of a shared machine changes within seconds, so each comparison is the median of rounds.
const ROUNDS := 7
const FIELD := Rect2(-2000, -2000, 4000, 4000)


## Each way keeps 5,000 bullets in the air. They live for a second, and pierce five agents.
func bench_bullets() -> void:
	var rows := []
	get_window().size = Vector2i(1000, 1000)
	add(Camera2D.new()).zoom = Vector2.ONE * get_viewport().get_visible_rect().size.y / 5000
	for count in [15_000, 2000]:
		var crowd := _field_of(count)
		var rounds := []
		for round in ROUNDS:
			var peer: RefCounted = (
				Peers.OnRays.new(_volleys(), crowd, BULLETS)
				if count > 2000
				else Peers.OnPhysics.new(_volleys(), crowd)
			)
			var theirs := await _time_peer(peer)
			var ours := await _time_nodes(crowd)
			verify(absf(log(float(ours.hits) / theirs.hits)) < 0.4, "the hits differ")
			rounds.append([theirs.ms, ours.ms, theirs.ms / ours.ms])
		var title := "A script on raycast_many" if count > 2000 else "PhysicsServer2D"
		rows.append([count, title] + _summary(rounds))
		crowd.free()
	print_table(["Agents", "Peer", "Its ms", "Our ms", "Times as fast", "Range"], rows)


func bench_large_crowd() -> void:
	var crowd := _walkers(100_000)
	var features := {
		"100,000 projectiles among them": _with_projectiles,
		"200 moving areas": _with_areas,
		"A poison on each": _with_poison,
		"A health bar on each": _with_bars,
	}
	var rows := []
	for title in features:
		var rounds := []
		var after := await _frame_ms(crowd)
		for round in ROUNDS:
			var before := after
			var with_it: float = await features[title].call(crowd)
			after = await _frame_ms(crowd)
			var plain := (before + after) / 2.0
			rounds.append([plain, with_it - plain, with_it / plain - 1.0])
		rows.append([title] + _summary(rounds))
	print_table(["Added to 100,000 agents", "Step ms", "Added ms", "Over the step", "Range"], rows)


func bench_pickups() -> void:
	var camera: Camera3D = add(Camera3D.new())
	camera.look_at_from_position(Vector3(0, 30, 1), Vector3.ZERO)
	var still := PackedVector3Array()
	still.resize(20_000)
	var rounds := []
	for round in ROUNDS:
		var crowd := _walkers(10_000)
		var plain := await _frame_ms(crowd)
		crowd.target.add_to_group("collectors")
		var gems := _gun({damage = 0.0, lifetime = INF, homing_range = 3.0})
		gems.target_group = "collectors"
		gems.fire(Transform3D(Basis(), Vector3(300, 0, 0)) * _spiral(20_000, 4.0), still)
		crowd.clear()
		var ms := await _frame_ms(crowd)
		verify(gems.get_count() == 20_000, "pickups have ended")
		gems.free()
		ms -= await _frame_ms(crowd)
		rounds.append([plain, ms, ms / plain])
		crowd.target.free()
		crowd.free()
	print_table(["10,000 agents, ms", "20,000 pickups, ms", "Share", "Range"], [_summary(rounds)])


## Returns the median of each of three columns, and the range of the last.
func _summary(rounds: Array) -> Array:
	var columns := range(3).map(func(index): return rounds.map(func(round): return round[index]))
	var spread := "%.2f to %.2f" % [columns[2].min(), columns[2].max()]
	return columns.map(percentile.bind(50)) + [spread]


func _with_projectiles(crowd: CrowdMultiMesh) -> float:
	var gun := _gun({lifetime = INF, speed = 10.0, pierce = 10_000, damage = 0.001})
	var points := Transform3D(Basis(), Vector3(0.7, 1.0, 0.3)) * crowd.get_positions()
	gun.fire(points, _spiral(100_000, 1.0))
	var ms := await _frame_ms(crowd)
	verify(gun.get_count() == 100_000, "projectiles have ended")
	gun.free()
	return ms


func _with_areas(crowd: CrowdMultiMesh) -> float:
	var points := crowd.get_positions()
	var areas := range(200).map(func(index): return _area(points[index * 500]))
	var ms := await _frame_ms(crowd, areas)
	areas.map(func(area): area.free())
	return ms


func _with_poison(crowd: CrowdMultiMesh) -> float:
	var poison = Shapes.with(
		CrowdEffect.new(),
		{damage_per_second = 0.01, speed_scale = 0.99, duration = INF, tint = Color.GREEN}
	)
	crowd.add_agents_effect(crowd.get_ids(), poison)
	var ms := await _frame_ms(crowd)
	crowd.remove_agents_effect(crowd.get_ids(), poison)
	return ms


func _with_bars(crowd: CrowdMultiMesh) -> float:
	for id in crowd.get_ids():
		crowd.damage(id, 1.0)
	crowd.kinds[0].health_bar = true
	var ms := await _frame_ms(crowd)
	crowd.kinds[0].health_bar = false
	return ms


func _walkers(count: int) -> CrowdMultiMesh:
	var crowd := _crowd([], 0)
	crowd.kinds = [Shapes.with(CrowdKind.new(), {health = 1000.0})]
	crowd.full_rate_distance = INF
	crowd.target.position = Vector3(0, 0, 5000)
	crowd.spawn_many(_spiral(count, 3.0))
	return _settled(crowd, 30)


func _gun(properties: Dictionary) -> ProjectileMultiMesh:
	var kinds := [Shapes.with(ProjectileKind.new(), properties)]
	return add(Shapes.with(ProjectileMultiMesh.new(), {kinds = kinds, update_mode = 1}))


func _area(at: Vector3) -> CrowdArea3D:
	var shape = Shapes.with(SphereShape3D.new(), {radius = 3.0})
	return add(
		Shapes.with(
			CrowdArea3D.new(), {shape = shape, damage = 0.01, position = at, update_mode = 1}
		)
	)


## Returns the mean milliseconds of a frame with one step of the world.
func _frame_ms(crowd: Node, areas := []) -> float:
	var world: CrowdWorld = crowd.get_crowd_world()
	var tick := func():
		for area: Node3D in areas:
			area.position.x += 0.1
		world.step(TICK)
	return await _tick_ms(tick)


## Times whole frames, because the nodes fill their draw buffers at the end of a frame.
func _tick_ms(tick: Callable) -> float:
	var start := 0
	for frame in 180:
		start = Time.get_ticks_usec() if frame == 60 else start
		tick.call()
		await get_tree().process_frame
	return (Time.get_ticks_usec() - start) / 120_000.0


func _field_of(count: int) -> CrowdMultiMesh2D:
	var crowd: CrowdMultiMesh2D = _manual(CrowdMultiMesh2D.new())
	crowd.health = 1e6
	crowd.spawn_in_area(count, FIELD)
	crowd.step(TICK)
	crowd.hide()
	return crowd


## Returns the origins and the directions of the bullets that start in each of 60 ticks.
func _volleys() -> Array:
	seed(1)
	var volleys := []
	for tick in 60:
		var volley: Array[PackedVector2Array] = [[], []]
		for index in range(tick, BULLETS, 60):
			volley[0].append(Vector2(randf_range(-1500, 1500), randf_range(-1500, 1500)))
			volley[1].append(Vector2.from_angle(randf() * TAU))
		volleys.append(volley)
	return volleys


func _time_nodes(crowd: CrowdMultiMesh2D) -> Dictionary:
	var kind = Shapes.with(
		ProjectileKind2D.new(),
		{radius = 0.0, speed = Peers.STRIDE / TICK, lifetime = 1.0, pierce = Peers.PIERCE}
	)
	var gun: ProjectileMultiMesh2D = add(
		Shapes.with(ProjectileMultiMesh2D.new(), {kinds = [kind], update_mode = 1})
	)
	var volleys := _volleys()
	var world := crowd.get_crowd_world()
	var fire := func():
		volleys.push_back(volleys.pop_front())
		gun.fire(volleys[-1][0], volleys[-1][1])
		gun.step(TICK)
	var before := _damage_of(crowd)
	var ms := await _tick_ms(fire)
	var hits := _damage_of(crowd) - before
	gun.free()
	world.step(TICK)
	return {ms = ms - await _tick_ms(func(): pass), hits = hits}


func _time_peer(peer: RefCounted) -> Dictionary:
	var ms := await _tick_ms(peer.step)
	var hits: int = peer.hits
	if peer is Peers.OnPhysics:
		peer.release()
	return {ms = ms - await _tick_ms(func(): pass), hits = hits}


func _damage_of(crowd: Node) -> int:
	return roundi(
		Array(crowd.get_ids()).reduce(
			func(sum, id): return sum + 1e6 - crowd.get_agent_health(id), 0.0
		)
	)
