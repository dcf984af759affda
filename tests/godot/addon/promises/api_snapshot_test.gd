extends TestCase
## The public API is kept in a golden file. docs/development.md says how to update it.

const Classes = preload("../classes.gd")
const SNAPSHOT = "tests/godot/addon/promises/api_snapshot.txt"


func test_the_api_matches_the_snapshot():
	var current := []
	for type in Classes.names():
		current += _describe(type).map(func(line): return "%s %s" % [type, line])
	current.sort()
	var recorded := Array(_read(SNAPSHOT).split("\n", false))
	var removed := recorded.filter(func(line): return not line in current)
	if OS.get_environment("SHAMBLE_RECORD"):
		if assert_eq(_not_in_the_changelog(removed), [], "changes with no entry in CHANGELOG.md"):
			var file := FileAccess.open(checkout_path(SNAPSHOT), FileAccess.WRITE)
			file.store_line("\n".join(current))
	else:
		assert_eq(removed, [], "lines that have gone or changed")
		assert_eq(current.filter(func(line): return not line in recorded), [], "new lines")


func test_a_changed_member_needs_an_entry_in_the_changelog():
	var lines := ["A var use_height: bool = false", "A func never_mentioned(int) -> Nil"]
	assert_eq(_not_in_the_changelog(lines), [lines[1]])


func _not_in_the_changelog(lines: Array) -> Array:
	var changelog := _read("CHANGELOG.md")
	var member := RegEx.create_from_string("^\\w+ \\w+ (\\w+)")
	return lines.filter(func(line): return not member.search(line).get_string(1) in changelog)


func _read(path: String) -> String:
	return FileAccess.get_file_as_string(checkout_path(path))


func _describe(type: String) -> Array:
	var lines := ["extends " + ClassDB.get_parent_class(type)]
	for constant in ClassDB.class_get_integer_constant_list(type, true):
		lines.append(
			"const %s = %d" % [constant, ClassDB.class_get_integer_constant(type, constant)]
		)
	for property in Classes.properties(type):
		var default = ClassDB.class_get_property_default_value(type, property.name)
		lines.append("var %s: %s = %s" % [property.name, _type_name(property), _literal(default)])
	for method in ClassDB.class_get_method_list(type, true):
		lines.append("func %s -> %s" % [_signature(method), _type_name(method.return)])
	for event in ClassDB.class_get_signal_list(type, true):
		lines.append("signal " + _signature(event))
	return lines


## GDScript passes arguments by position, so their names are no part of the promise.
func _signature(method: Dictionary) -> String:
	var arguments: Array = method.args.map(_type_name)
	var defaults: Array = method.default_args
	for index in defaults.size():
		arguments[index - defaults.size()] += " = " + _literal(defaults[index])
	return "%s(%s)" % [method.name, ", ".join(arguments)]


func _type_name(slot: Dictionary) -> String:
	if slot.type == TYPE_ARRAY and slot.hint_string:
		var item: String = slot.hint_string.trim_suffix(":").split(":")[-1]
		return "Array[%s]" % (type_string(item.to_int()) if item.is_valid_int() else item)
	return str(slot.class_name) if slot.class_name else type_string(slot.type)


func _literal(value) -> String:
	return value.get_class() if value is Object else var_to_str(value).replace("\n", " ")
