extends TestCase
## A large crowd simulates its far agents less often, and a script can hardly tell.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const COUNT := 13_000


func test_far_agents_are_drawn_smoothly_and_are_hit_where_they_are_drawn() -> void:
	for space in Crowds.spaces(self):
		var crowd = _large_crowd(space)
		var runner: int = crowd.spawn(space.at(-300, 0))
		Crowds.run(crowd, 1.0)
		for tick in 12:
			var before = crowd.get_agent_position(runner)
			crowd.step(Crowds.TICK)
			var at = crowd.get_agent_position(runner)
			assert_near(at.distance_to(before) / space.unit, 3.0 * Crowds.TICK, 0.005)
			assert_eq(crowd.raycast(at - space.at(0, 2), at + space.at(0, 2)).id, runner)
		var floats: PackedFloat32Array = crowd.multimesh.buffer
		var stride := 20 if crowd is CrowdMultiMesh else 16
		var leftmost := INF
		for index in crowd.multimesh.visible_instance_count:
			leftmost = minf(leftmost, floats[index * stride + 3])
		assert_near(leftmost, crowd.get_agent_position(runner).x, 0.001 * space.unit)
		crowd.free()


func test_agents_react_at_once_near_an_observer_or_with_an_infinite_distance() -> void:
	for space in Crowds.spaces(self):
		var crowd = _large_crowd(space)
		var runner: int = crowd.spawn(space.at(-300, 0))
		assert_gt(_slowest_reaction(space, crowd, runner), 1)

		var observer: Node = space.marker(-300, 0)
		observer.add_to_group("observers")
		crowd.observer_group = "observers"
		assert_eq(_slowest_reaction(space, crowd, runner), 1)

		observer.free()
		assert_gt(_slowest_reaction(space, crowd, runner), 1)
		crowd.full_rate_distance = INF
		assert_eq(_slowest_reaction(space, crowd, runner), 1)
		crowd.free()


func test_the_phase_monitors_count_no_time_twice() -> void:
	var space = Crowds.spaces(self)[0]
	space.grid(512, 512)
	var crowd = space.crowd({"target": space.marker(256, 256), "thread_count": 2})
	crowd.spawn_in_area(COUNT, space.area(0, 0, 512, 512))
	for tick in 10:
		crowd.step(Crowds.TICK)
		var phases := 0.0
		for monitor in Performance.get_custom_monitor_names():
			if "Crowd phase" in monitor:
				phases += Performance.get_custom_monitor(monitor)
		assert_gt(phases, 0.0)
		assert_le(phases, Performance.get_custom_monitor("Shamble/Crowd step (ms)"))


func _large_crowd(space) -> Node:
	var crowd = space.crowd({"culling_enabled": false, "target": space.marker(0, 0)})
	crowd.spawn_in_area(COUNT, space.area(100, -200, 400, 400))
	return crowd


## Moves the target from side to side, and returns the most steps that `runner` needed to change
## its velocity.
func _slowest_reaction(space, crowd, runner: int) -> int:
	var slowest := 0
	for attempt in 4:
		for tick in 20:
			crowd.step(Crowds.TICK)
		var before = crowd.get_agent_velocity(runner)
		crowd.target.position = space.at(0, 300 if attempt % 2 else -300)
		var steps := 0
		while (
			steps < 8 and crowd.get_agent_velocity(runner).distance_to(before) < 0.02 * space.unit
		):
			crowd.step(Crowds.TICK)
			steps += 1
		slowest = maxi(slowest, steps)
	return slowest
