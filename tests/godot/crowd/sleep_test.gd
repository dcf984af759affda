extends TestCase
## Agents with nothing to do sleep, and a script cannot tell but by the monitor.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const COUNT := 400


func test_sleepers_are_drawn_and_shot_and_wake_when_the_target_comes() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd({"culling_enabled": false, "target": space.marker(-50, 0)})
		crowd.kinds = [space.kind({"sight_range": 6.0})]
		var ids = crowd.spawn_in_area(COUNT, space.area(0, 0, 100, 100))
		Crowds.run(crowd, 4.0)
		assert_eq(_asleep(), COUNT)
		assert_eq(crowd.multimesh.visible_instance_count, COUNT)

		var spot = crowd.get_agent_position(ids[0])
		assert_eq(crowd.raycast(spot, spot + space.at(1, 0)).id, ids[0])
		crowd.damage(ids[1], 100.0)
		assert_false(crowd.is_alive(ids[1]))

		crowd.target.position = spot + space.at(4, 0)
		Crowds.run(crowd, 0.25)
		assert_ne(crowd.get_agent_position(ids[0]), spot)
		assert_gt(_asleep(), COUNT / 2)
		crowd.free()


func _asleep() -> int:
	return Performance.get_custom_monitor("Shamble/Crowd agents asleep")
