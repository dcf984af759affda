extends Benchmark
## Builds the scenes of the crowd's benchmarks. Agents have a radius of 0.5 and a speed of 3, at 60
## ticks a second.

const TICK := 1.0 / 60.0


## Spawns agents in the middle of a street map, and plans a route for a target that runs 6 cells a
## second. More than 100,000 get a map of twice the side, and as much ground each.
func _streets(count := 100_000) -> Dictionary:
	var grid: NavGrid = add(NavGrid.new())
	var map := read_map("Berlin_0_1024.map")
	var middle := Vector3(512, 0, 512) * (2 if count > 100_000 else 1)
	if map:
		grid.load_text(_mirrored(map) if count > 100_000 else map)
	else:
		var town := RoadGenerator.new()
		town.output = RoadGenerator.OUTPUT_NONE
		town.size = Vector2i.ONE * int(middle.x / 4)
		add(town)
	var crowd := _crowd([], 0)
	var size := Vector3(600, 0, 600) * sqrt(count / 100_000.0)
	var ids := crowd.spawn_in_area(count, AABB(middle - size / 2, size))
	var start := crowd.get_agent_position(crowd.get_nearest(middle))
	var planner: AStarAgent = add(AStarAgent.new())
	var route := []
	for id in ids:
		var goal := grid.world_to_cell_3d(crowd.get_agent_position(id))
		route = planner.find_path(grid.world_to_cell_3d(start), goal)
		if route.size() > 200:
			break
	var place := "Berlin_0_1024" if map else "a generated town"
	route = route.map(grid.cell_to_world_3d)
	return {"grid": grid, "crowd": crowd, "ids": ids, "route": route, "place": place}


## Returns the rows of a map with their mirror images, twice as wide and twice as high.
func _mirrored(map: String) -> String:
	var rows := Array(map.replace("\r", "").split("\n", false).slice(4))
	rows = rows.map(func(row): return row + row.reverse())
	var lower := rows.duplicate()
	lower.reverse()
	var header := "type octile\nheight %d\nwidth %d\nmap\n" % [2 * rows.size(), rows[0].length()]
	return header + "\n".join(rows + lower)


## Returns streets with a million agents, and a camera that follows the target and sees 20,000.
func _million_streets() -> Dictionary:
	var streets := _streets(1_000_000)
	var camera: Camera3D = add(Camera3D.new(), streets.crowd.target)
	camera.set_orthogonal(205.0, 1.0, 200.0)
	camera.transform = Transform3D(Basis(Vector3.LEFT, PI / 2), Vector3.UP * 100)
	streets.crowd.mesh = BoxMesh.new()
	streets.crowd.culling_enabled = true
	return streets


## Returns the milliseconds of each tick from the 10th to the 25th second.
func _run_streets(streets: Dictionary) -> Array:
	var times := []
	for tick in 1500:
		streets.crowd.target.position = streets.route[tick / 10]
		times += sample_ms(streets.crowd.step.bind(TICK), 1)
	return times.slice(600)


## Moves the target by 1 mm in every tick, which keeps the agents around it from falling asleep.
func _step_awake(delta: float, crowd: Node) -> void:
	crowd.target.position.x = 0.0 if crowd.target.position.x else 0.001
	crowd.step(delta)


## Returns 5,000 agents that have walked for a second on 100×100 cells.
func _shooting_range() -> CrowdMultiMesh:
	var level := add(Node3D.new())
	add(NavGrid.new(), level).region = Rect2i(-50, -50, 100, 100)
	var crowd := _crowd([], 0)
	crowd.reparent(level)
	crowd.spawn_in_area(5000, AABB(Vector3(-50, 0, -50), Vector3(100, 0, 100)))
	return _settled(crowd, 60)


## Returns the starts and the ends of 2,000 rays of one length, spread over those 100×100 cells.
func _rays(length: float) -> Array[PackedVector3Array]:
	seed(1)
	var rays: Array[PackedVector3Array] = [[], []]
	for index in 2000:
		var from := Vector3(randf_range(-50, 50), 0, randf_range(-50, 50))
		rays[0].append(from)
		rays[1].append(from + Vector3.RIGHT.rotated(Vector3.UP, randf() * TAU) * length)
	return rays


func _cast_each(crowd: CrowdMultiMesh, from: PackedVector3Array, to: PackedVector3Array) -> void:
	for index in from.size():
		crowd.raycast(from[index], to[index])


func _spiral(count: int, area: float) -> PackedVector3Array:
	var points := PackedVector3Array()
	for index in count:
		var angle := fmod(index * 2.399963229728653, TAU)
		points.append(Vector3(cos(angle), 0, sin(angle)) * sqrt((index + 1.5) * area / PI))
	return points


func _crowd(points: PackedVector3Array, ticks: int, threads := 0) -> CrowdMultiMesh:
	var crowd: CrowdMultiMesh = _manual(CrowdMultiMesh.new())
	crowd.thread_count = threads
	crowd.spawn_many(points)
	return _settled(crowd, ticks)


func _crowd_2d(points: PackedVector3Array, ticks: int) -> CrowdMultiMesh2D:
	var crowd: CrowdMultiMesh2D = _manual(CrowdMultiMesh2D.new())
	crowd.spawn_many(Array(points).map(func(point): return Vector2(point.x, point.z) * 16))
	return _settled(crowd, ticks)


func _manual(crowd: Node) -> Node:
	crowd.initial_count = 0
	crowd.update_mode = CrowdMultiMesh.UPDATE_MANUAL
	crowd.culling_enabled = false
	crowd.target = add(Node3D.new())
	return add(crowd)


func _settled(crowd: Node, ticks: int) -> Node:
	for tick in ticks:
		crowd.step(TICK)
	var drawn: int = crowd.multimesh.visible_instance_count
	verify(ticks == 0 or drawn == crowd.get_count(), "not every agent was drawn")
	return crowd
