# Builds firmware around an int8 model with one input and one output, and runs it under QEMU:
#   make -s run MODEL=keywords.tflite EXG_FLAGS=--memory-limit=8000 <inputs.bin

MODEL = stripes.mlir
CPU = cortex-m4
EXG_COMPILE = exg-compile
FIRMWARE = firmware.elf

TRIPLE_cortex-m4 = thumbv7em-none-eabihf
BOARD_cortex-m4 = mps2-an386
TRIPLE_cortex-m55 = thumbv8.1m.main-none-eabihf
BOARD_cortex-m55 = mps3-an547
ifndef BOARD_$(CPU)
  $(error there is no board for $(CPU); set CPU to cortex-m4 or cortex-m55)
endif

compile = $(EXG_COMPILE) $(MODEL) -o model.o --report=model.json --triple=$(TRIPLE_$(CPU)) --cpu=$(CPU) $(EXG_FLAGS)
reported = $(shell sed -n 's/^  "$1": \([0-9]*\).*/\1/p' model.json)

$(FIRMWARE): startup.S semihosting.c main.c model.o host.h link.ld
	arm-none-eabi-gcc -mcpu=$(CPU) -mfloat-abi=hard -Os -Wall -nostartfiles -T link.ld -Wl,--gc-sections,-z,noexecstack \
	  -DINPUT_BYTES=$(call reported,input_bytes) -DOUTPUT_BYTES=$(call reported,output_bytes) \
	  -Wl,--defsym=modelStackBytes=$(call reported,stack_bytes) $(GCC_FLAGS) $(filter %.S %.c %.o,$^) -lm -o $@

model.o: $(MODEL) model.command
	$(compile)

# Changes when the command does, so that other flags take effect.
model.command: FORCE
	@echo '$(compile)' | cmp -s - $@ || echo '$(compile)' >$@

run: $(FIRMWARE)
	qemu-system-arm -machine $(BOARD_$(CPU)) -display none -serial none -monitor none -semihosting $(QEMU_FLAGS) -kernel $<

.PHONY: run FORCE
