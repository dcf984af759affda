extends TestCase
## Loading screens, worker threads and process thread groups.

const Classes = preload("classes.gd")
const Values = preload("extreme_values.gd")


func on_worker(work: Callable) -> Variant:
	var thread := Thread.new()
	thread.start(work)
	return thread.wait_to_finish()


## A scene of every class, with its resources.
func save_scene() -> String:
	var root: Node = auto_free(Classes.scene(Classes.node_names()))
	Classes.node_in(root, "MazeGenerator").wall_piece = LevelPiece.new()
	Classes.node_in(root, "CrowdMultiMesh").kinds = [CrowdKind.new()]
	Classes.node_in(root, "CrowdMultiMesh2D").kinds = [CrowdKind2D.new()]
	Classes.node_in(root, "CrowdMultiMesh2D").kinds[0].radius = 0.4
	var scene := PackedScene.new()
	scene.pack(root)
	ResourceSaver.save(scene, "user://everything.tscn")
	return "user://everything.tscn"


func test_a_scene_is_loaded_instantiated_and_freed_in_the_background() -> void:
	var path := save_scene()
	ResourceLoader.load_threaded_request(path, "", false, ResourceLoader.CACHE_MODE_IGNORE_DEEP)
	while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		await process_frames()
	# Godot leaks its own record of a load that is fetched before the worker has quite let go.
	OS.delay_msec(200)
	var scene: PackedScene = ResourceLoader.load_threaded_get(path)
	var churn := func(_index): scene.instantiate().free()
	WorkerThreadPool.wait_for_group_task_completion(WorkerThreadPool.add_group_task(churn, 200))
	var root: Node = on_worker(scene.instantiate)
	add_child(root)
	await physics_frames(3)
	assert_eq(Classes.node_in(root, "CrowdMultiMesh").get_count(), 8)
	remove_child(root)
	on_worker(func(): root.free())
	assert_false(is_instance_valid(root))


func test_a_worker_prepares_a_level_outside_the_tree() -> void:
	var prepare := func():
		var root := Classes.scene(["MazeGenerator", "AStarAgent", "CrowdMultiMesh"])
		var maze: MazeGenerator = Classes.node_in(root, "MazeGenerator")
		maze.auto_generate = false
		maze.generate()
		var path = Classes.node_in(root, "AStarAgent").find_path(
			maze.get_entrance(), maze.get_exit()
		)
		Classes.node_in(root, "CrowdMultiMesh").spawn(
			root.get_node("Grid").cell_to_world_3d(path[5])
		)
		return [root, path]
	var made: Array = on_worker(prepare)
	add(made[0])
	await physics_frames(3)
	assert_gt(made[1].size(), 20)
	assert_eq(Classes.node_in(made[0], "CrowdMultiMesh").get_count(), 9)


func test_from_a_worker_every_method_of_a_node_in_the_tree_works_or_logs_one_error() -> void:
	for type in Classes.node_names():
		var node := Classes.node_in(add(Classes.scene([type])), type)
		await physics_frames(2)
		for method in Classes.methods(type).filter(func(it): return not it.name.begins_with("_")):
			var arguments: Array = method.args.map(func(slot): return Values.ordinary(slot.type))
			on_worker(node.callv.bind(method.name, arguments))
			var errors := take_errors()
			var is_clear := func(error):
				return "%s.%s: only the main" % [type, method.name] in error
			assert_true(errors.size() <= 1 and errors.all(is_clear), str(method.name, errors))
		node.owner.free()


func test_a_worker_may_not_search_a_grid_that_is_in_the_tree() -> void:
	var agent: AStarAgent = auto_free(AStarAgent.new())
	agent.grid = add(Classes.scene([])).get_node("Grid")
	assert_eq(on_worker(agent.find_path.bind(Vector2i(1, 1), Vector2i(7, 3))), [])
	assert_error("AStarAgent.find_path", "only the main thread")


func test_movers_move_and_signal_under_a_process_thread_group() -> void:
	var movers := ["MazeNavigator", "AStarAgent", "CrowdMultiMesh"]
	var root := Classes.scene(movers + ["MazeGenerator"])
	Classes.node_in(root, "MazeGenerator").auto_generate = false
	root.get_node("Grid").debug_enabled = true
	for child in root.get_children():
		child.process_thread_group = Node.PROCESS_THREAD_GROUP_SUB_THREAD
	var crowd: CrowdMultiMesh = Classes.node_in(root, "CrowdMultiMesh")
	var heard := [
		watch(Classes.node_in(root, "MazeNavigator").target_reached),
		watch(Classes.node_in(root, "AStarAgent").attacked),
		watch(crowd.agents_attacked),
	]
	add(root)
	await physics_frames(300)
	assert_false(heard.any(func(emissions): return emissions.is_empty()))
	assert_near(root.get_node("MazeNavigatorHolder").position, root.get_node("Target").position)
	assert_eq(crowd.multimesh.visible_instance_count, 8)
