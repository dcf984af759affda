class_name Burst
extends Node3D
## Plays its particles and its animation once.


func play() -> void:
	for child: Node in get_children():
		if child is CPUParticles3D:
			(child as CPUParticles3D).restart()
		elif child is AnimationPlayer:
			(child as AnimationPlayer).stop()
			(child as AnimationPlayer).play(&"burst")
