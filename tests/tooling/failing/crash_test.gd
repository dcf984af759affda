extends TestCase


func test_crash():
	assert_true(true)
	OS.kill(OS.get_process_id())
	OS.delay_msec(5000)
