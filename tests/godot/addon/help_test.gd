@tool
extends TestCase
## Reads the editor's own help pages, since --doctool leaves an extension's descriptions out.

const Classes = preload("classes.gd")
const EXTENSION = "res://addons/shamble/shamble.gdextension"


func test_every_class_has_an_icon():
	var extension := ConfigFile.new()
	assert_eq(extension.load(EXTENSION), OK)
	for type in Classes.names():
		var path := EXTENSION.get_base_dir().path_join(extension.get_value("icons", type, "none"))
		if assert_true(ResourceLoader.exists(path), "%s has an icon" % type):
			assert_eq(load(path).get_size(), Vector2(16, 16), path)


func test_editor_help_describes_every_class_and_member():
	for type in Classes.names():
		var page := await _help_page(type)
		assert_false("There is currently no description" in page, type)
		var dead_link := RegEx.create_from_string("(?<!Array)\\[([A-Z]\\w+|(member|method) .+?)\\]")
		assert_eq(dead_link.search_all(page).map(func(it): return it.get_string()), [], type)
		assert_true(_has_text_under(page, "Inherits:"), "%s has a summary" % type)
		for heading in _headings(type):
			assert_true(_has_text_under(page, heading), "%s describes %s" % [type, heading])


func test_editor_help_starts_with_an_example_that_runs_and_a_page_of_the_manual():
	var pattern := RegEx.create_from_string("(?s)\\n\\s*((?:var|add_child).*?)See\\s+(docs/\\S+md)")
	for type in Classes.names():
		var found := pattern.search(await _help_page(type))
		if not assert_true(found != null, "%s has an example" % type):
			continue
		assert_true(FileAccess.file_exists(checkout_path(found.get_string(2))), type)
		var script := GDScript.new()
		script.source_code = "@tool\nextends Node\nfunc run():"
		for line in found.get_string(1).split("\n"):
			script.source_code += "\n\t" + line.strip_edges()
		assert_eq(script.reload(), OK, type)
		var node: Node = add(script.new())
		node.run()
		assert_gt(node.get_child_count(), 0, type)
		node.free()


## Patterns for the line that each member's entry starts with.
func _headings(type: String) -> Array:
	var headings := []
	for property in Classes.properties(type).filter(_is_public):
		headings.append("●.*%s .*getter" % property.name)
	for method in (
		Classes.methods(type).filter(_is_public) + ClassDB.class_get_signal_list(type, true)
	):
		headings.append("●.*\\b%s\\(" % method.name)
	for constant in ClassDB.class_get_integer_constant_list(type, true):
		headings.append("● %s =" % constant)
	return headings


## Godot hides a name with a leading underscore.
func _is_public(member: Dictionary) -> bool:
	return not member.name.begins_with("_")


func _has_text_under(page: String, heading: String) -> bool:
	return RegEx.create_from_string("(?m)^\\s*%s.*\\n+\\t+[^●\\s]" % heading).search(page) != null


func _help_page(type: String) -> String:
	var editor := EditorInterface.get_script_editor()
	editor.goto_help("class_name:" + type)
	await process_frames(5)
	for help in editor.find_children("*", "EditorHelp", true, false):
		if help.name == type:
			var label: RichTextLabel = help.find_children("*", "RichTextLabel", true, false)[0]
			# The engine may crash when two pages are laid out at once, each on its own thread.
			while not label.is_finished():
				await process_frames()
			return label.get_parsed_text().replace("\u00a0", " ")
	return ""
