extends TestCase
## Several crowd nodes on one grid.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")

var space
var grid: NavGrid


func before_each() -> void:
	space = Crowds.spaces(self)[0]
	grid = space.grid(40, 40)


func test_nodes_advance_once_a_tick_and_a_manual_or_paused_one_stands() -> void:
	var target = space.marker(39, 20)
	var crowds := [0, 0, 1, 0].map(
		func(mode): return space.crowd({"target": target, "update_mode": mode})
	)
	var ids := range(4).map(func(index): return crowds[index].spawn(space.at(2, 17 + index * 2)))
	process_mode = Node.PROCESS_MODE_ALWAYS
	crowds[0].process_mode = Node.PROCESS_MODE_PAUSABLE
	get_tree().paused = true
	await physics_frames(60)
	var walked := func(index): return crowds[index].get_agent_position(ids[index]).x - 2.0
	assert_eq([walked.call(0), walked.call(2)], [0.0, 0.0])
	assert_near(walked.call(1), 2.85, 0.1)
	assert_near(walked.call(3), 2.85, 0.1)
	var before: float = walked.call(1)
	Crowds.run(crowds[2], 1.0)
	assert_near(walked.call(2), 2.85, 0.1)
	assert_eq(walked.call(1), before)


func test_each_node_has_its_own_ids_signals_and_instances() -> void:
	var crowds := [space.crowd({"update_mode": 0}), space.crowd({"update_mode": 0})]
	var deaths := crowds.map(func(crowd): return watch(crowd.agents_died))
	for index in 2:
		crowds[index].spawn_in_area(30 + index, space.area(0, 0, 40, 40))
	await physics_frames(2)
	assert_eq(crowds.map(func(crowd): return crowd.multimesh.visible_instance_count), [30, 31])
	assert_eq(crowds[1].damage_radius(Vector3.ZERO, 100.0, 1.0).size(), 31)
	await physics_frames(2)
	assert_eq(deaths.map(func(heard): return heard.size()), [0, 1])
	assert_eq(crowds[0].get_count(), 30)


func test_agents_keep_their_ids_and_places_from_grid_to_grid_and_out_of_the_tree() -> void:
	var stays = space.crowd({"grid": grid})
	stays.spawn(space.at(20, 20))
	var crowd = space.crowd({"grid": grid})
	var ids = crowd.spawn_in_area(20, space.area(0, 0, 15, 15))
	var places := func(): return Array(ids).map(crowd.get_agent_position)
	var before: Array = places.call()
	crowd.grid = space.grid(20, 20, space.marker(-1, -1))
	assert_eq(places.call(), before)
	remove_child(crowd)
	assert_eq(places.call(), before)
	crowd.grid = grid
	add_child(crowd)
	assert_eq(places.call(), before)
	grid.free()
	assert_eq([places.call(), stays.get_count()], [before, 1])


func test_an_obstacles_script_may_free_a_crowd_in_the_middle_of_the_tick() -> void:
	var settings := {"target": space.marker(39, 20), "update_mode": 0, "obstacle_group": &"traps"}
	var crowds := [space.crowd(settings), space.crowd(settings)]
	var id: int = crowds[0].spawn(space.at(2, 20))
	var trap = add(Trap.new())
	trap.victim = crowds[1]
	trap.add_to_group(&"traps")
	await physics_frames(30)
	assert_false(is_instance_valid(crowds[1]))
	assert_gt(crowds[0].get_agent_position(id).x, 3.0)


func test_the_monitors_show_each_phase_and_count_a_shared_step_once() -> void:
	var crowds := [space.crowd({"update_mode": 0}), space.crowd({"update_mode": 0})]
	crowds[0].spawn_in_area(100, space.area(0, 0, 40, 40))
	await physics_frames(2)
	var step: float = Performance.get_custom_monitor("Shamble/Crowd step (ms)")
	assert_near(step, crowds[1].get_step_time() * 1000)
	var walk: float = Performance.get_custom_monitor("Shamble/Crowd phase Walk (ms)")
	assert_true(walk > 0.0 and walk < step)


class Trap:
	extends Node3D
	var victim: Node
	var radius: float:
		get:
			if is_instance_valid(victim):
				victim.free()
			return 1.0
