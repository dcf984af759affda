## Makes saving and loading fail for real, for the tests of the two quick saves.

const HERE = "res://tests/godot/game/"


static func empty_folder(folder: String) -> void:
	DirAccess.make_dir_recursive_absolute(folder)
	for file in DirAccess.get_files_at(folder):
		DirAccess.remove_absolute(folder.path_join(file))
	for child in DirAccess.get_directories_at(folder):
		DirAccess.remove_absolute(folder.path_join(child))


static func write(path: String, bytes: PackedByteArray) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)


## Puts a folder where a file should go. Unlike permissions, that also stops the root user.
static func block(path: String) -> void:
	DirAccess.make_dir_absolute(path)


static func damaged_copies(bytes: PackedByteArray) -> Array:
	var copies := [0, 3, bytes.size() >> 1].map(func(length): return bytes.slice(0, length))
	for index in [40, bytes.size() - 40]:
		copies.append(bytes.duplicate())
		copies[-1][index] ^= 1
	return copies


## Returns the result of a call on a worker thread, where `save_state` is refused.
static func on_a_worker(work: Callable) -> Variant:
	var worker := Thread.new()
	worker.start(
		func():
			# Otherwise Godot would already refuse `get_node`.
			Thread.set_thread_safety_checks_enabled(false)
			return work.call()
	)
	return worker.wait_to_finish()


## Runs a scene in another process, whose writes fail after one block, and returns what it printed.
## The siege saves to `siege_save`.
static func press_f5_on_a_full_disk(scene: String, siege_save := "") -> String:
	var arguments := [ProjectSettings.globalize_path(HERE + "full_disk.sh")]
	arguments += [OS.get_executable_path(), "--headless", "--quit-after", "600"]
	arguments += ["--path", ProjectSettings.globalize_path("res://")]
	arguments += ["--script", HERE + "press_f5.gd", "--", scene, siege_save]
	var output := []
	OS.execute("sh", arguments, output, true)
	return output[0]
