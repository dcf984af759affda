extends TestCase

const Crowds := preload("res://tests/godot/crowd/crowds.gd")


class Scripted:
	extends CrowdMultiMesh
	var ticks := 0

	func _ready() -> void:
		initial_count = 5

	func _physics_process(_delta: float) -> void:
		ticks += 1


func chaser(parent: Node = self) -> CrowdMultiMesh:
	var crowd := CrowdMultiMesh.new()
	crowd.initial_count = 0
	crowd.target = add(Crowds.marker(Vector3(1000, 0, 0)))
	add(crowd, parent)
	crowd.spawn(Vector3.ZERO)
	return crowd


func walked(crowd: CrowdMultiMesh, ticks: int) -> float:
	var before := crowd.get_positions()[0].x
	await physics_frames(ticks)
	return crowd.get_positions()[0].x - before


func test_a_script_with_its_own_callbacks_does_not_stop_the_crowd() -> void:
	var crowd := Scripted.new()
	crowd.target = add(Crowds.marker(Vector3(1000, 0, 0)))
	add(crowd)
	var id := crowd.get_ids()[0]
	var before := crowd.get_agent_position(id).x
	await physics_frames(30)
	assert_eq(crowd.get_count(), 5)
	assert_gt(crowd.ticks, 0)
	assert_gt(crowd.get_agent_position(id).x, before + 1.0)


func test_it_follows_pause_time_scale_and_reparenting() -> void:
	var crowd := chaser()
	crowd.process_mode = Node.PROCESS_MODE_PAUSABLE
	await physics_frames(60)
	get_tree().paused = true
	assert_eq(await walked(crowd, 10), 0.0)
	get_tree().paused = false
	crowd.reparent(add(Crowds.marker(Vector3(5, 0, 5))))
	assert_near(await walked(crowd, 20), 1.0, 0.06)
	Engine.time_scale = 0.5
	assert_near(await walked(crowd, 20), 0.5, 0.06)


func test_agents_stand_still_once_the_target_is_freed() -> void:
	var crowd := chaser()
	await physics_frames(5)
	crowd.target.free()
	assert_eq(crowd.target, null)
	assert_eq(await walked(crowd, 10), 0.0)


func test_a_handler_may_call_anything() -> void:
	var grid = add(NavGrid.new())
	grid.region = Rect2i(-5, -5, 10, 10)
	var crowd := chaser()
	var meddle := func(_ids, positions):
		grid.set_solid(Vector2i.ZERO, true)
		crowd.spawn_many(positions)
		crowd.radius = 0.3
		crowd.step(Crowds.TICK)
	crowd.agents_died.connect(meddle)
	crowd.damage(crowd.get_ids()[0], 1.0)
	await physics_frames(2)
	assert_eq(crowd.get_count(), 1)
	assert_false(grid.is_solid(grid.world_to_cell_3d(crowd.get_positions()[0])))


func test_a_handler_may_free_the_crowd_and_its_target() -> void:
	var crowd := chaser()
	crowd.attack_interval = 0.01
	crowd.target.position = Vector3(1, 0, 0)
	crowd.damage(crowd.spawn(Vector3(9, 0, 0)), 1.0)
	var free_both := func(_ids, _positions):
		crowd.target.free()
		crowd.queue_free()
	crowd.agents_died.connect(free_both)
	var attacks := watch(crowd.agents_attacked)
	await physics_frames(3)
	assert_false(is_instance_valid(crowd))
	assert_eq(attacks, [])


func test_blows_name_their_target_though_a_handler_changes_the_group_and_spawns() -> void:
	var space = Crowds.spaces(self)[0]
	var crowd = space.crowd({"target_group": &"prey", "attack_interval": 0.01})
	var prey := [space.marker(-50, 0), space.marker(1, 0), space.marker(50, 0)]
	prey.map(func(node): node.add_to_group(&"prey"))
	crowd.damage(crowd.spawn_many([Vector3.ZERO, Vector3(9, 0, 0)])[1], 1.0)
	var meddle := func(_ids, _positions):
		prey[0].remove_from_group(&"prey")
		crowd.spawn_in_area(1, space.area(20, 20, 5, 5))
	crowd.agents_died.connect(meddle)
	var attacks := watch(crowd.agents_attacked)
	crowd.step(Crowds.TICK)
	assert_eq(attacks.map(func(attack): return attack[0]), [prey[1]])


func test_a_lasting_fault_is_logged_once() -> void:
	var crowd := chaser()
	crowd.target.position.x = 1e20
	await physics_frames(5)
	assert_error("CrowdMultiMesh.step", "must be finite")


func test_the_monitors_count_all_crowds_and_go_with_the_last() -> void:
	var crowds := [chaser(), chaser()]
	await physics_frames(2)
	assert_eq(Performance.get_custom_monitor("Shamble/Crowd agents"), 2)
	assert_gt(Performance.get_custom_monitor("Shamble/Crowd step (ms)"), 0.0)
	for crowd in crowds:
		crowd.free()
	assert_false(Performance.has_custom_monitor("Shamble/Crowd agents"))
