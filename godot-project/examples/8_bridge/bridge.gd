extends Node3D
## The NavGrid reads the level's collision, and the crowd's one kind has a rigged character as its
## scene. This script only moves the target.

@onready var _camera: Camera3D = $Camera3D
@onready var _beacon: Node3D = $Beacon


func _unhandled_input(event: InputEvent) -> void:
	var click: InputEventMouseButton = event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		var from: Vector3 = _camera.project_ray_origin(click.position)
		var to: Vector3 = from + _camera.project_ray_normal(click.position) * _camera.far
		var ray: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.create(from, to)
		var hit: Dictionary = get_world_3d().direct_space_state.intersect_ray(ray)
		_beacon.position = hit.get("position", _beacon.position)
