extends TestCase
## The resources and arrays that any release saved load whole, and still do their work.

const Classes = preload("../classes.gd")
const Kits = preload("../../generators/kits.gd")
const Records = preload("records.gd")
const ResourceScene = preload("resource_scene.gd")
const StoredValues = preload("stored_values.gd")
const SUBJECT = "saved_resources"
## A property may hold 32 bits, and a scene's text is read as 64.
const MARGIN = 1e-5

var folder := Records.folder(self, SUBJECT)


func before_each():
	if Records.is_due(folder.path_join(Records.release())):
		_record(Records.release())


func test_every_stored_value_loads():
	for release in _releases():
		var loaded := StoredValues.new(_instantiate(release), true).values
		assert_eq(Records.differences(_read(release).values, loaded, MARGIN), [], release)


func test_every_grid_gives_its_cells():
	for release in _releases():
		var root := add(_instantiate(release))
		await physics_frames(2)
		var recorded: Dictionary = _read(release).cells
		for path in recorded:
			var cells := Records.describe_cells(root.get_node(path))
			assert_eq(Records.differences(recorded[path], cells, MARGIN), [], release + ": " + path)
		root.free()


func test_every_kind_spawns_and_plays_its_clips():
	for release in _releases():
		var root := add(_instantiate(release))
		await physics_frames(2)
		for crowd in root.find_children("Crowd*"):
			for index in crowd.kinds.size():
				var id: int = crowd.spawn(crowd.position, index)
				assert_eq(crowd.get_agent_health(id), crowd.kinds[index].health, release)
				# This logs an error unless the look has loaded with its clips.
				crowd.play_agents_animation([id], crowd.kinds[index].attack_animation)
		await physics_frames(10)
		root.free()


func test_a_generator_gives_back_the_tiles_that_it_covered():
	for release in _releases():
		var root := add(_instantiate(release))
		root.get_node("Town/Generator").clear()
		root.get_node("Maze/Generator").clear()
		var blocks: GridMap = root.get_node("Town/Map")
		var tiles: TileMapLayer = root.get_node("Maze/Map")
		assert_eq(blocks.get_used_cells().map(blocks.get_cell_item), [Kits.USERS_OWN], release)
		var left := tiles.get_used_cells().map(tiles.get_cell_atlas_coords)
		assert_eq(left, [Vector2i(Kits.USERS_OWN, 0)], release)
		root.free()


func test_every_class_resource_and_array_is_in_a_sample():
	var members := {}
	for release in _releases():
		members.merge(StoredValues.new(_instantiate(release), false).members)
	assert_eq(_missing_from(members, false), [], "add these to resource_scene.gd, and record it")


## The classes that can be stored and their properties that hold more than one plain value, as far
## as `members` lacks them. With `is_strict`, every property of a resource counts.
func _missing_from(members: Dictionary, is_strict: bool) -> Array:
	var wanted := []
	for type in Classes.names():
		var is_resource := ClassDB.is_parent_class(type, "Resource")
		if not (type in Classes.node_names() or is_resource and ClassDB.can_instantiate(type)):
			continue
		wanted.append(type)
		for property in Classes.properties(type):
			var is_nested: bool = property.type == TYPE_OBJECT or property.type >= TYPE_DICTIONARY
			if property.usage & PROPERTY_USAGE_STORAGE and (is_nested or is_strict and is_resource):
				wanted.append("%s.%s" % [type, property.name])
	return wanted.filter(func(member): return member not in members)


func _releases() -> PackedStringArray:
	var releases := DirAccess.get_directories_at(folder)
	assert_gt(releases.size(), 0, "recorded releases")
	return releases


## The files refer to each other by their paths in the project that the tests run in.
func _in_project(release: String) -> String:
	return "res://%s/%s/%s" % [Records.FOLDER, SUBJECT, release]


func _instantiate(release: String) -> Node:
	var path := _in_project(release).path_join("scene.tscn")
	var scene := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE_DEEP)
	return auto_free(scene.instantiate())


func _read(release: String) -> Dictionary:
	return Records.read(folder.path_join(release).path_join("expected.bin"))


## The expected values come from the nodes as they were built, and not from the saved files.
func _record(release: String):
	var built := ResourceScene.new(self)
	var cells := {}
	for grid in built.root.find_children("*", "NavGrid"):
		# A scene does not store the cells that a generator gave to a grid.
		if not grid.has_node("../Generator"):
			cells[str(built.root.get_path_to(grid))] = Records.describe_cells(grid)
	var missing := _missing_from(StoredValues.new(built.root, false).members, true)
	if not assert_eq(missing, [], "add these to resource_scene.gd") or test_record.failures:
		return
	DirAccess.make_dir_recursive_absolute(_in_project(release))
	for file in built.files:
		_save(built.files[file], release, file)
	var scene := PackedScene.new()
	assert_eq(scene.pack(built.root), OK)
	_save(scene, release, "scene.tscn")
	var expected := {values = StoredValues.new(built.root, false).values, cells = cells}
	Records.write(folder.path_join(release).path_join("expected.bin"), expected)
	built.root.free()


func _save(resource: Resource, release: String, file: String):
	var path := _in_project(release).path_join(file)
	assert_eq(ResourceSaver.save(resource, path, ResourceSaver.FLAG_COMPRESS), OK, file)
	resource.take_over_path(path)
	DirAccess.make_dir_recursive_absolute(folder.path_join(release))
	assert_eq(DirAccess.copy_absolute(path, folder.path_join(release).path_join(file)), OK, file)
