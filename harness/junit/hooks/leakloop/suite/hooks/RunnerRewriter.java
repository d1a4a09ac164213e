package leakloop.suite.hooks;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Makes the method run of JUnit 4's runners tell a listener when it starts and returns. */
final class RunnerRewriter implements ClassFileTransformer {
  private static final String RUN = "(Lorg/junit/runner/notification/RunNotifier;)V";

  private final Class<?> listener;

  RunnerRewriter(Class<?> listener) {
    this.listener = listener;
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> earlier, ProtectionDomain domain, byte[] bytes) {
    boolean isRunner =
        "org/junit/runners/ParentRunner".equals(name)
            || "org/junit/internal/runners/JUnit38ClassRunner".equals(name);
    if (!isRunner || !seesListener(loader)) {
      return null;
    }
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    ClassVisitor finder =
        new ClassVisitor(Opcodes.ASM7, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String method, String type, String signature, String[] exceptions) {
            MethodVisitor code = super.visitMethod(access, method, type, signature, exceptions);
            return method.equals("run") && type.equals(RUN) ? new CallsListener(code) : code;
          }
        };
    new ClassReader(bytes).accept(finder, 0);
    return writer.toByteArray();
  }

  private boolean seesListener(ClassLoader loader) {
    try {
      return Class.forName(listener.getName(), false, loader) == listener;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private final class CallsListener extends MethodVisitor {
    CallsListener(MethodVisitor code) {
      super(Opcodes.ASM7, code);
    }

    @Override
    public void visitCode() {
      super.visitCode();
      call("enter");
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.RETURN) {
        call("leave");
      }
      super.visitInsn(opcode);
    }

    private void call(String method) {
      String owner = Type.getInternalName(listener);
      super.visitVarInsn(Opcodes.ALOAD, 0);
      super.visitMethodInsn(Opcodes.INVOKESTATIC, owner, method, "(Ljava/lang/Object;)V", false);
    }
  }
}
