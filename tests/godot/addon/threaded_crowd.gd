@tool
extends SceneTree
## As a main loop, steps a threaded crowd and quits with the crowd still in the tree.

const AGENTS = 20_000
const THREADS = "/proc/self/task/"


static func step_new_crowd(parent: Node) -> Node:
	var crowd = ClassDB.instantiate("CrowdMultiMesh")
	crowd.thread_count = 4
	crowd.update_mode = crowd.UPDATE_MANUAL
	crowd.initial_count = 0
	parent.add_child(crowd)
	var positions := range(AGENTS).map(func(index): return Vector3(index % 128, 0, index >> 7))
	crowd.spawn_many(positions)
	crowd.step(1.0 / 60.0)
	return crowd


## Whether a crowd's threads come to be there, or gone. Linux lists a thread by its name only from
## a moment after it starts until a moment after it is joined. Other systems have no such list.
static func wait_for_threads(expected: bool) -> bool:
	if OS.get_name() != "Linux":
		print("skipped: counting threads, which needs Linux")
		return true
	for attempt in 500:
		if Array(DirAccess.get_directories_at(THREADS)).any(_is_crowd_thread) == expected:
			return true
		OS.delay_msec(10)
	return false


static func _is_crowd_thread(id: String) -> bool:
	var file := FileAccess.open(THREADS + id + "/comm", FileAccess.READ)
	return file != null and file.get_line().begins_with("shamble")


func _process(_delta: float) -> bool:
	print("stepped %d agents" % step_new_crowd(root).get_count())
	return true
