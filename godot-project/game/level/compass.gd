extends Node3D
## Points an arrow at the player's feet toward the nearest goal.

@export var level: Level


func _physics_process(_delta: float) -> void:
	global_position = level.player.global_position
	var nearest: Vector3 = Vector3.INF
	for goal: Vector3 in level.get_goals():
		if (goal - global_position).length() < nearest.length():
			nearest = goal - global_position
	visible = level.state == Level.State.PLAYING and nearest.is_finite()
	if visible:
		rotation.y = lerp_angle(rotation.y, atan2(-nearest.x, -nearest.z), 0.2)
