extends TestCase
## Crowds take the links of a grid, and every mover takes those of Godot's NavigationLink nodes.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Shapes := preload("res://tests/harness/shapes.gd")
const Yard := preload("res://tests/godot/crowd/yard.gd")


func test_a_crowd_takes_a_teleporter_in_its_direction_only() -> void:
	for space in Crowds.spaces(self):
		var level := add(Node.new())
		var grid: NavGrid = space.grid(40, 12, level)
		for y in 12:
			grid.set_solid(Vector2i(20, y))
		grid.add_link(Vector2i(10, 3), Vector2i(28, 8), 1.0, false)
		var crowd = space.crowd({target = space.marker(36, 6, level)}, level)
		var ids: PackedInt64Array = crowd.spawn_in_area(20, space.area(1, 1, 6, 10), 0)
		for id in crowd.get_ids():
			crowd.set_agent_position(id, space.at(2 + id % 5, 2 + id % 7))
		Crowds.run(crowd, 20.0)
		var is_across := func(at): return at.x > 21 * space.unit
		assert_eq(Array(crowd.get_positions()).filter(is_across).size(), 20)
		crowd.target.position = space.at(3, 3)
		Crowds.run(crowd, 1.0)
		assert_eq(crowd.get_agent_distance(ids[0]), INF)
		level.free()


func test_agents_queue_at_a_ladder_and_fall_when_it_is_disabled() -> void:
	var yard := Yard.new(self)
	yard.wall(0, 30, 5.0)
	var ladder := yard.link(Vector3(-0.1, 0, 0), Vector3(0.1, 5, 0))
	await yard.start({}, Vector3(20, 5, 0))
	yard.spawn_rows(24, Vector3(-4, 0, 0))
	var check_ladder := func():
		var is_climbing := func(feet): return feet.y > 0.2 and feet.y < 4.8
		var climbers := Array(yard.crowd.get_positions()).filter(is_climbing)
		assert_lt(climbers.size(), 8)
		assert_true(
			climbers.all(func(feet): return absf(feet.z) < 0.8 and feet.x > -1), str(climbers)
		)
	yard.run(12.0, check_ladder)
	var on_top := yard.count_where(func(feet): return feet.x > 0)
	assert_gt(on_top, 6)
	assert_gt(yard.count_off_floor(), 1)
	ladder.enabled = false
	await physics_frames(2)
	yard.run(3.0)
	assert_eq(yard.count_off_floor(), 0)
	assert_le(yard.count_where(func(feet): return feet.x > 0), on_top + 1)
	ladder.enabled = true
	await physics_frames(2)
	yard.run(20.0)
	assert_eq(yard.count_where(func(feet): return feet.y > 4.9), 24)
	yard.player.position = Vector3(-20, 0, 0)
	yard.run(30.0, check_ladder)
	assert_eq(yard.count_where(func(feet): return feet.y < 0.1), 24)


func test_every_mover_takes_a_link_node_in_2d() -> void:
	var level := add(Node2D.new())
	level.add_child(Shapes.rectangle(Rect2(150, 0, 40, 160)))
	var ends := {start_position = Vector2(100, 40), end_position = Vector2(240, 120)}
	var link: Node = add(Shapes.with(NavigationLink2D.new(), ends), level)
	var settings := {cell_size = 16, region = Rect2i(0, 0, 20, 10), colliders = level}
	var grid: NavGrid = add(Shapes.with(NavGrid.new(), settings), level)
	var space = Crowds.spaces(self)[1]
	var goal: Node2D = space.marker(18.5, 2.5, level)
	var crowd = space.crowd({target = goal, update_mode = 0}, level)
	var id: int = crowd.spawn(space.at(2.5, 5.5))
	var movers := []
	for navigator in [MazeNavigator.new(), AStarAgent.new()]:
		movers.append(space.marker(2.5, 5.5, level))
		add(Shapes.with(navigator, {target = goal}), movers[-1])
	var are_across := func():
		return (
			crowd.get_agent_position(id).x > 200
			and movers.all(func(own): return own.position.x > 200)
		)
	assert_true(await wait_until(are_across, 900))
	var saved := grid.get_crowd_world().save_state()
	link.free()
	assert_eq(grid.get_crowd_world().load_state(saved), OK)
	crowd.set_agent_position(id, space.at(2.5, 5.5))
	await physics_frames(10)
	assert_eq(crowd.get_agent_distance(id), INF)
