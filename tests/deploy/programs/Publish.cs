// Publish HOST NAME FOLDER [MAJOR OUTPUT compressed|plain]: the last steps of `dotnet publish`, through the
// SDK's own library. Makes FOLDER/NAME start NAME.dll, and with the rest packs FOLDER into OUTPUT/NAME.
using System;
using System.IO;
using System.Linq;
using Microsoft.NET.HostModel.AppHost;
using Microsoft.NET.HostModel.Bundle;

string name = args[1], folder = args[2];
HostWriter.CreateAppHost(args[0], Path.Combine(folder, name), name + ".dll");
if (args.Length > 3)
{
    var options = args[5] == "compressed" ? BundleOptions.EnableCompression : BundleOptions.None;
    var bundler = new Bundler(name, args[4], options, targetFrameworkVersion: new Version(int.Parse(args[3]), 0));
    var files = Directory.GetFiles(folder).Select(path => new FileSpec(path, Path.GetFileName(path))).ToList();
    bundler.GenerateBundle(files);
    foreach (var file in files.Where(file => file.Excluded))
        File.Copy(file.SourcePath, Path.Combine(args[4], file.BundleRelativePath));
}
