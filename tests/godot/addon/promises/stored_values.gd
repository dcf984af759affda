## Lists what a scene stores, down through its nodes, resources, arrays and nested scenes.

## Each value by its path, such as "Horde.kinds[0].radius".
var values := {}
## The names of the classes that were met, and "Class.property" for each value off its default.
var members := {}

var _keeps_defaults: bool


## A record leaves the defaults out as a scene does, since a later release may change a default.
func _init(root: Node, keeps_defaults: bool) -> void:
	_keeps_defaults = keeps_defaults
	_add_scene("", root)


func _add_scene(prefix: String, root: Node) -> void:
	for node in [root] + root.find_children("*"):
		_add_object(prefix + str(root.get_path_to(node)), node)


func _add_object(path: String, object: Object) -> void:
	var type := object.get_class()
	values[path] = type
	members[type] = true
	if object is Resource and not object.is_built_in():
		values[path + " is in the file"] = object.resource_path.get_file()
	if object is PackedScene:
		var root: Node = object.instantiate()
		_add_scene(path + ":", root)
		root.free()
		return
	for property in object.get_property_list():
		if not property.usage & PROPERTY_USAGE_STORAGE:
			continue
		var value = object.get(property.name)
		var default = ClassDB.class_get_property_default_value(type, property.name)
		var is_default: bool = typeof(value) == typeof(default) and value == default
		is_default = is_default or (typeof(value) == TYPE_OBJECT and value == null)
		if not is_default:
			members["%s.%s" % [type, property.name]] = true
		if _keeps_defaults or not is_default:
			_add_value("%s.%s" % [path, property.name], value, object)


func _add_value(path: String, value, holder: Object) -> void:
	if value is Node:
		values[path] = holder.get_path_to(value)
	elif value is Resource:
		_add_object(path, value)
	elif value is Array or value is Dictionary:
		values[path + ".size()"] = value.size()
		for key in value if value is Dictionary else range(value.size()):
			_add_value("%s[%s]" % [path, key], value[key], holder)
	else:
		values[path] = value
