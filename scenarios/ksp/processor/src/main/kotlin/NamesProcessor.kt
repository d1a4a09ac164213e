package sample

import com.google.devtools.ksp.processing.CodeGenerator
import com.google.devtools.ksp.processing.Dependencies
import com.google.devtools.ksp.processing.Resolver
import com.google.devtools.ksp.processing.SymbolProcessor
import com.google.devtools.ksp.processing.SymbolProcessorEnvironment
import com.google.devtools.ksp.processing.SymbolProcessorProvider
import com.google.devtools.ksp.symbol.KSAnnotated
import com.google.devtools.ksp.symbol.KSClassDeclaration

/** Generates a constant with the name of each class that is marked `@Named`. */
class NamesProcessor(
    private val generator: CodeGenerator,
) : SymbolProcessor {
    override fun process(resolver: Resolver): List<KSAnnotated> {
        for (type in resolver.getSymbolsWithAnnotation("sample.Named").filterIsInstance<KSClassDeclaration>()) {
            val name = type.simpleName.asString()
            generator.createNewFile(Dependencies.ALL_FILES, "sample", "${name}Name").writer().use {
                it.write("package sample\n\nconst val ${name.uppercase()}_NAME = \"$name\"\n")
            }
        }
        return emptyList()
    }
}

class NamesProcessorProvider : SymbolProcessorProvider {
    override fun create(environment: SymbolProcessorEnvironment): SymbolProcessor = NamesProcessor(environment.codeGenerator)
}
