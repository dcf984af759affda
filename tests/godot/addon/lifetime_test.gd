extends TestCase
## Freeing nodes, reloading the library and quitting, with threads at work.

const Classes = preload("classes.gd")
const ThreadedCrowd = preload("threaded_crowd.gd")
const FOLDER = "res://tests/godot/addon/"
const ROUNDS = 20
const TIME_LIMIT = 400


## Frees its victim after that node's own turn in a frame.
class Killer:
	extends Node
	var victim: Node
	var moment: int

	func _ready():
		set_process(true)
		set_physics_process(true)

	func _notification(what):
		if what == moment and is_instance_valid(victim):
			victim.free()


func test_a_node_may_be_freed_at_any_point_of_a_frame():
	for type in Classes.node_names():
		for moment in [NOTIFICATION_PHYSICS_PROCESS, NOTIFICATION_PROCESS]:
			var root := add(Classes.scene([type]))
			var killer = add(Killer.new())
			killer.victim = Classes.node_in(root, type)
			killer.moment = moment
			await physics_frames(3)
			assert_false(is_instance_valid(killer.victim), type)


func test_freeing_a_threaded_crowd_ends_its_threads():
	for attempt in ROUNDS:
		var crowd := ThreadedCrowd.step_new_crowd(self)
		assert_true(ThreadedCrowd.wait_for_threads(true), "threads while the crowd lives")
		crowd.free()
		assert_true(ThreadedCrowd.wait_for_threads(false), "no thread once it is freed")


func test_quitting_with_a_threaded_crowd_is_clean():
	for attempt in ROUNDS:
		var output := _run_godot(["--script", FOLDER + "threaded_crowd.gd"])
		assert_has(output, "stepped %d agents" % ThreadedCrowd.AGENTS)


func test_the_editor_reloads_a_new_library_with_every_class_in_the_open_scene():
	var rounds := "--reloads=%d" % ROUNDS
	var output := _run_godot(["--editor", FOLDER + "reloading.tscn", "--", rounds])
	assert_has(output, "reloaded %d times" % ROUNDS)


## Runs this project headless, asserts a clean exit and a clean log, and returns the log.
func _run_godot(arguments: Array) -> String:
	var project := ProjectSettings.globalize_path("res://")
	var common := ["--headless", "--path", project, "--quit-after", "10000"]
	var output := []
	assert_eq(
		OS.execute(OS.get_executable_path(), common + arguments, output, true), 0, "exit code"
	)
	var problems := RegEx.create_from_string("(ERROR|WARNING):.*\\n.*").search_all(output[0])
	assert_eq(problems.map(func(problem): return problem.get_string()), [])
	return output[0]


func test_a_freed_node_gives_back_all_of_godots_memory():
	for type in Classes.node_names():
		var before := 0
		for round in 30:
			before = OS.get_static_memory_usage() if round == 10 else before
			var node: Node = ClassDB.instantiate(type)
			add_child(node)
			node.free()
			await process_frames()
		assert_lt(OS.get_static_memory_usage() - before, 2000, type)
