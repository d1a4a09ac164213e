{{#uses_maven}}
    jars: $LEAKLOOP_OUT/classes
    dependencies: $LEAKLOOP_OUT/lib
{{/uses_maven}}
{{#uses_gradle}}
    jars: $LEAKLOOP_OUT/jars
    dependencies: $LEAKLOOP_OUT/lib
{{/uses_gradle}}
{{^uses_maven}}
{{^uses_gradle}}
    jars: "*.jar"
{{/uses_gradle}}
{{/uses_maven}}
