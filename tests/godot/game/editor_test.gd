@tool
extends TestCase


func test_editor_every_scene_opens_with_a_clean_log():
	var paths := _find_scenes("res://game") + _find_scenes("res://examples")
	assert_gt(paths.size(), 20)
	for path in paths:
		EditorInterface.open_scene_from_path(path)
		await process_frames(3)
		assert_eq(EditorInterface.get_edited_scene_root().scene_file_path, path)
		assert_eq(take_errors(), [], path)
		EditorInterface.close_scene()


func _find_scenes(folder: String) -> Array:
	var paths := []
	for file in DirAccess.get_files_at(folder):
		if file.ends_with(".tscn"):
			paths.append(folder.path_join(file))
	for inner in DirAccess.get_directories_at(folder):
		paths += _find_scenes(folder.path_join(inner))
	return paths
